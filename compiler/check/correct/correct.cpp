#include "check/correct/correct.h"

#include "check/correct/counterexample.h"
#include "check/correct/driver/driver_proof.h"
#include "check/correct/driver/residue_proof.h"
#include "check/correct/elements/point_proof.h"
#include "check/correct/elements/powers.h"
#include "check/correct/processor.h"
#include "check/correct/routine_proof.h"
#include "eval/valid_exponent.h"

#include <llvm/ADT/STLExtras.h>

#include <list>

namespace atomc::audit::exact {
namespace {

constexpr const char *driverPart = "the driver";

/// The proof has levels. The driver is proved from the contracts of the functions that it calls,
/// each function from those of later levels or of earlier functions of its own, and the kernels
/// from their instructions alone. So no proof rests on itself. Each tells which contracts it has
/// used, and all of those are proved or become gaps.
class ImageProof {
public:
  ImageProof(const std::string &path, const Specification &specification,
             const ProofOptions &options)
      : path_(path), specification_(specification), options_(options),
        image_(options.isNative ? machine::readHostObject(path)
                                : machine::readImage(path, machine::Demand::KnownCore)),
        core_(image_), oracle_(Deadline(options.timeoutSeconds)) {
    opaque_.add(specification.vocabulary);
    defined_ = opaque_;
    defined_.add(specification.elements);
    // Both must lay out a context alike.
    opaque_.adopt("context", defined_);
    base_ = opaque_;
    base_.add(specification.baseElements);
    base_.adopt("context", defined_);
  }

  Correctness run(const ir::Schedule *schedule) {
    for (const Routine &routine : specification_.kernels)
      attempt(routine.symbol, [&] {
        if (!kernels_.emplace(core_.find(routine.symbol), &add(routine, true)).second)
          throw GaveUp("it shares its code with another kernel");
      });
    const std::optional<DriverProof> driver = proveDriver(schedule);
    for (const std::string &function : specification_.otherFunctions)
      proveOtherFunction(function);
    const llvm::ArrayRef operations(specification_.operations), pieces(specification_.pieces);
    const llvm::ArrayRef base(specification_.baseOperations);
    for (const Routine &routine : specification_.calls)
      proveUses(routine, defined_, {operations, base, pieces});
    for (std::size_t index = operations.size(); index-- > 0;)
      proveUses(operations[index], defined_, {operations.take_front(index), base, pieces});
    for (std::size_t index = base.size(); index-- > 0;)
      proveUses(base[index], base_, {base.take_front(index), {}, pieces});
    for (std::size_t index = pieces.size(); index-- > 0;)
      proveUses(pieces[index], defined_, {{}, {}, pieces.take_front(index)});
    for (const Routine &routine : specification_.innerRoutines)
      proveInner(routine);
    for (const Routine &routine : specification_.kernels)
      if (!hasGap(routine.symbol))
        attempt(routine.symbol, [&] { proveKernel(*kernels_.at(core_.find(routine.symbol))); });
    result_.provesEveryKernel = llvm::none_of(
        specification_.kernels, [&](const Routine &routine) { return hasGap(routine.symbol); });
    for (const auto &[part, reason] : specification_.untried)
      addGap(part, reason);
    std::optional<mpz_class> suspect = driver ? driver->suspect : std::nullopt;
    // A wrong formula shows in nearly every call.
    if (const unsigned k = specification_.exponentBits; driver && !suspect && doubtsFormulas_)
      suspect = eval::findValidExponent(*schedule, k, twoTo(k) / 3 | 1);
    if (suspect && !result_.counterexample)
      withSimulator([&](simulator::Client &simulator) {
        return replayDriver(simulator, specification_, opaque_, *schedule, *suspect);
      });

    llvm::erase_if(result_.proved, [&](const std::string &part) { return hasGap(part); });
    for (const smt::Script &script : oracle_.proved)
      result_.scripts.emplace_back(script.title(), script.text());
    return result_;
  }

private:
  Callee &add(const Routine &routine, bool isKernel, const Vocabulary *vocabulary = nullptr) {
    return callees_.emplace_back(routine, vocabulary ? *vocabulary : defined_, isKernel,
                                 core_.architecture().pointerBytes);
  }

  bool hasGap(const std::string &part) const {
    return llvm::any_of(result_.gaps, [&](const Gap &gap) { return gap.part == part; });
  }

  void addGap(const std::string &part, const std::string &reason) {
    if (!hasGap(part))
      result_.gaps.push_back({part, reason});
  }

  void addProved(const std::string &part) {
    if (!llvm::is_contained(result_.proved, part))
      result_.proved.push_back(part);
  }

  void attempt(const std::string &part, llvm::function_ref<void()> work) {
    options_.onPart(part);
    try {
      work();
    } catch (const GaveUp &reason) {
      addGap(part, reason.what());
    }
  }

  /// Lets the contracts of these routines stand in for their calls.
  void addStandIns(StandIns &standIns, llvm::ArrayRef<Routine> routines,
                   const Vocabulary &vocabulary) {
    for (const Routine &routine : routines)
      if (!routine.contract.gives.empty() &&
          !standIns.emplace(core_.find(routine.symbol), &add(routine, false, &vocabulary)).second)
        throw GaveUp("two functions of the runtime share their code");
  }

  void noteUses(const std::set<Use> &uses) {
    for (const auto &[callee, shape] : uses)
      shapes_[&callee->routine()].insert(shape);
  }

  std::optional<DriverProof> proveDriver(const ir::Schedule *schedule) {
    std::optional<DriverProof> proof;
    attempt(driverPart, [&] {
      if (!specification_.obstacle.empty())
        throw GaveUp(specification_.obstacle);
      StandIns calls;
      addStandIns(calls, specification_.calls, opaque_);
      // A driver that is too hard leaves time for the kernels.
      proof = exact::proveDriver(core_, specification_, opaque_, *schedule, calls,
                                 oracle_.deadline.share(0.85));
      if (!proof->gap.empty())
        throw GaveUp(proof->gap);
      noteUses(proof->uses);
      addProved(driverPart);
    });
    return proof;
  }

  void proveOtherFunction(const std::string &symbol) {
    attempt(symbol, [&] {
      if (!specification_.obstacle.empty())
        throw GaveUp("it is proved only where the driver can be");
      StandIns calls;
      addStandIns(calls, specification_.calls, opaque_);
      noteUses(proveResidueFunction(core_, specification_, opaque_, calls, symbol));
      addProved(symbol);
    });
  }

  /// The calls that need a proof. What was not proved may make others than those that were seen.
  std::set<Shape> shapesOf(const Callee &callee) {
    std::set<Shape> shapes = shapes_[&callee.routine()];
    if (!callee.hasLengths() && shapes.empty() && mayBeCalledUnseen(callee.routine()))
      return {{}};
    if (callee.hasLengths() && hasGap(driverPart))
      throw GaveUp("its lengths are known only from the proof of the driver");
    return shapes;
  }

  bool mayBeCalledUnseen(const Routine &routine) const {
    const auto isIt = [&](const Routine &call) { return &call == &routine; };
    return llvm::any_of(specification_.calls, isIt) ? hasGap(driverPart) : !result_.gaps.empty();
  }

  /// What a proof may rest on, beside the kernels.
  struct Below {
    /// With contracts on the same elements as its own, and on those of the base.
    llvm::ArrayRef<Routine> operations, baseOperations;
    llvm::ArrayRef<Routine> pieces;
  };

  /// `defined` says what its elements are.
  void proveUses(const Routine &routine, const Vocabulary &defined, const Below &below) {
    attempt(routine.symbol, [&] {
      // One with no contract was run as part of the driver.
      if (routine.contract.gives.empty() && hasGap(driverPart))
        throw GaveUp("it has no contract, and is proved only as part of the driver");
      if (routine.contract.gives.empty())
        return;
      const bool onElements = seesOnlyElements(routine.method);
      Callee &callee = add(routine, false, onElements ? &opaque_ : &defined);
      StandIns standIns = onElements ? StandIns{} : kernels_;
      // The words of a piece's contract are never about the base's elements.
      if (!onElements || &defined != &base_)
        addStandIns(standIns, below.pieces, onElements ? opaque_ : defined_);
      // A proof sees either whole points or their coordinates.
      const auto isPeer = [&](const Routine &operation) {
        return (routine.method == Method::Group) ==
               (operation.method == Method::Group || operation.method == Method::Points);
      };
      for (const Routine &operation : below.operations)
        if (onElements ? isPeer(operation) : restsOn(routine.method, operation.method))
          addStandIns(standIns, operation, onElements ? opaque_ : defined);
      for (const Routine &operation : below.baseOperations)
        if (restsOn(routine.method, operation.method))
          addStandIns(standIns, operation, base_);
      for (const Shape &shape : shapesOf(callee))
        if (onElements && routine.method != Method::Units)
          proveOnElements({&callee, shape}, standIns);
        else
          prove({&callee, shape}, standIns, /*isKernel=*/false);
    });
  }

  void proveOnElements(const Use &use, const StandIns &standIns) {
    const Routine &routine = use.first->routine();
    // What a proof that fails leaves behind. Elements that are not known make it fail anyway.
    const bool doubted = std::exchange(doubtsFormulas_, !specification_.elements.empty());
    if (routine.method == Method::Powers || routine.method == Method::Group) {
      noteUses(provePower(core_, oracle_, use, standIns,
                          routine.method == Method::Powers ? std::optional(fieldIn(opaque_))
                                                           : std::nullopt));
    } else {
      if (!points_)
        points_.emplace(opaque_);
      noteUses(points_->prove(core_, oracle_, use, standIns));
    }
    doubtsFormulas_ = doubted;
    addProved(routine.symbol);
  }

  /// Only later routines use its contract, so no proof rests on itself. If it has no proof, each
  /// kernel that comes to it has none either.
  void proveInner(const Routine &routine) {
    options_.onPart(routine.symbol);
    try {
      const std::uint32_t address = core_.find(routine.symbol);
      Callee &callee = add(routine, true);
      const RoutineProof proof = proveRoutine(core_, oracle_, {&callee, {}}, inner_);
      callee.effects = proof.effects;
      callee.gap = proof.gap;
      inner_[address] = &callee;
    } catch (const GaveUp &) {
      // Its callers then follow its instructions.
      return;
    }
  }

  void proveKernel(Callee &kernel) {
    if (kernel.routine().contract.gives.empty())
      throw GaveUp("it has no contract");
    std::set<Shape> shapes;
    if (kernel.hasLengths())
      for (const unsigned count : specification_.tableLengths)
        shapes.insert({{"count", count}});
    if (shapes.empty())
      shapes = shapesOf(kernel);
    if (shapes.empty() && !kernel.hasLengths())
      shapes.emplace();
    for (const Shape &shape : shapes)
      prove({&kernel, shape}, inner_, /*isKernel=*/true);
  }

  void prove(const Use &use, const StandIns &standIns, bool isKernel) {
    const Routine &routine = use.first->routine();
    const Signature &signature = use.first->signatureFor(use.second);
    if (signature.mentioned.contains("ready") && routine.method != Method::Units)
      throw GaveUp("the proof does not know the elements of this arithmetic");
    const bool hadTime = !oracle_.deadline.passed();
    const RoutineProof proof = proveRoutine(core_, oracle_, use, standIns);
    if (proof.gap.empty()) {
      noteUses(proof.uses);
      return addProved(routine.symbol);
    }
    // An element of another arithmetic may have spare bytes, of which the contracts do not know.
    const bool mayRefute = isKernel || !specification_.elements.empty();
    if (mayRefute && !result_.counterexample && hadTime)
      withReplayer([&](const Replayer &replayer) {
        return findCounterexample(replayer, routine.symbol, signature,
                                  8 * core_.architecture().registerBytes, proof.stopped);
      });
    throw GaveUp(proof.gap);
  }

  void withReplayer(llvm::function_ref<std::optional<Counterexample>(const Replayer &)> search) {
    if (!options_.isNative)
      return withSimulator([&](simulator::Client &client) { return search(replayerOf(client)); });
    try {
      Processor processor(image_);
      result_.counterexample =
          search({[&](const simulator::Call &call) { return processor.call(call); },
                  Processor::features()});
    } catch (const simulator::Fault &) {
      return;
    }
  }

  /// A simulator that does not start refutes nothing.
  void
  withSimulator(llvm::function_ref<std::optional<Counterexample>(simulator::Client &)> search) {
    try {
      if (!simulator_ && !options_.simulator.empty())
        simulator_.emplace(options_.simulator, path_);
    } catch (const simulator::Fault &) {
      return;
    }
    if (simulator_)
      result_.counterexample = search(*simulator_);
  }

  const std::string &path_;
  const Specification &specification_;
  const ProofOptions &options_;
  const machine::Image image_;
  ExactDomain core_;
  Oracle oracle_;
  /// Without the definitions about elements, with them, and with those of the base.
  Vocabulary opaque_, defined_, base_;
  std::list<Callee> callees_;
  StandIns kernels_, inner_;
  /// The calls that proofs have rested on.
  std::map<const Routine *, std::set<Shape>> shapes_;
  std::optional<PointProver> points_;
  bool doubtsFormulas_ = false;
  std::optional<simulator::Client> simulator_;
  Correctness result_;
};

} // namespace

Correctness proveCorrect(const std::string &path, const Specification &specification,
                         const ir::Schedule *schedule, const ProofOptions &options) {
  Correctness whole = ImageProof(path, specification, options).run(schedule);
  for (const Specification &part : specification.parts) {
    const Correctness own = proveCorrect(path, part, nullptr, options);
    llvm::append_range(whole.proved, own.proved);
    llvm::append_range(whole.scripts, own.scripts);
    for (const Gap &gap : own.gaps)
      if (std::ranges::count(whole.gaps, gap.part, &Gap::part) == 0)
        whole.gaps.push_back(gap);
    whole.provesEveryKernel &= own.provesEveryKernel;
    if (!whole.counterexample)
      whole.counterexample = own.counterexample;
  }
  return whole;
}

} // namespace atomc::audit::exact
