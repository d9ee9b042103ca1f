#include "check/correct/correct.h"

#include "check/correct/counterexample.h"
#include "check/correct/driver_proof.h"
#include "check/correct/routine_proof.h"

#include <llvm/ADT/STLExtras.h>

#include <list>

namespace atomc::audit::exact {
namespace {

constexpr const char *driverPart = "the driver";

/// The proof has three levels. The driver is proved from the contracts of the functions that it
/// calls, those from the contracts of the kernels, and the kernels from their instructions alone.
/// Each level tells which contracts it has used, and all of those are proved or become gaps.
class ImageProof {
public:
  ImageProof(const std::string &path, const Specification &specification,
             const ProofOptions &options)
      : path_(path), specification_(specification), options_(options),
        image_(machine::readImage(path, machine::Demand::KnownCore)), core_(image_),
        oracle_(Deadline(options.timeoutSeconds)) {
    opaque_.add(specification.vocabulary);
    defined_ = opaque_;
    defined_.add(specification.elements);
    // Both must lay out a context alike.
    opaque_.adopt("context", defined_);
  }

  Correctness run(const ir::Schedule *schedule) {
    for (const Routine &routine : specification_.kernels)
      attempt(routine.symbol, [&] { kernels_[core_.find(routine.symbol)] = &add(routine, true); });
    const std::optional<DriverProof> driver = proveDriver(schedule);
    std::set<Use> kernelUses;
    for (const Routine &routine : specification_.calls)
      attempt(routine.symbol, [&] {
        for (const Use &use : usesOf(routine, driver))
          kernelUses.merge(prove(use, /*isKernel=*/false));
      });
    for (const Routine &routine : specification_.innerRoutines)
      proveInner(routine);
    for (const Routine &routine : specification_.kernels)
      attempt(routine.symbol,
              [&] { proveKernel(*kernels_.at(core_.find(routine.symbol)), kernelUses); });
    for (const std::string &function : specification_.otherFunctions)
      addGap(function, "the proof does not cover the functions of --functions");
    if (driver && driver->suspect && !result_.counterexample)
      withSimulator([&](simulator::Client &simulator) {
        return replayDriver(simulator, specification_, opaque_, *schedule, *driver->suspect);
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

  std::optional<DriverProof> proveDriver(const ir::Schedule *schedule) {
    std::optional<DriverProof> proof;
    attempt(driverPart, [&] {
      if (!specification_.obstacle.empty())
        throw GaveUp(specification_.obstacle);
      std::map<std::uint32_t, Callee *> calls;
      for (const Routine &routine : specification_.calls)
        if (!routine.contract.gives.empty() &&
            !calls.emplace(core_.find(routine.symbol), &add(routine, false, &opaque_)).second)
          throw GaveUp("two functions of the runtime share their code");
      proof =
          exact::proveDriver(core_, specification_, opaque_, *schedule, calls, oracle_.deadline);
      if (!proof->gap.empty())
        throw GaveUp(proof->gap);
      addProved(driverPart);
    });
    return proof;
  }

  /// The calls of a routine that need a proof. One with no contract was run as part of the driver.
  std::vector<Use> usesOf(const Routine &routine, const std::optional<DriverProof> &driver) {
    const bool seen = driver && driver->gap.empty();
    if (routine.contract.gives.empty() && seen)
      return {};
    if (routine.contract.gives.empty())
      throw GaveUp("it has no contract, and is proved only as part of the driver");
    Callee &callee = add(routine, false);
    if (!seen && callee.hasLengths())
      throw GaveUp("its lengths are known only from the proof of the driver");
    if (!seen)
      return {{&callee, {}}};
    std::vector<Use> uses;
    for (const auto &[used, shape] : driver->uses)
      if (&used->routine() == &routine)
        uses.emplace_back(&callee, shape);
    return uses;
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

  void proveKernel(Callee &kernel, const std::set<Use> &uses) {
    std::set<Use> own;
    for (const Use &use : uses)
      if (use.first == &kernel)
        own.insert(use);
    if (own.empty() && !kernel.hasLengths())
      own.insert({&kernel, {}});
    // What was not proved may call it in other ways.
    if (kernel.hasLengths() && (own.empty() || hasGap(driverPart)))
      throw GaveUp("its lengths are known only from the proof of the driver");
    for (const Use &use : own)
      prove(use, /*isKernel=*/true);
  }

  /// Gives the uses that the proof rests on.
  std::set<Use> prove(const Use &use, bool isKernel) {
    const Routine &routine = use.first->routine();
    const Signature &signature = use.first->signatureFor(use.second);
    if (signature.mentioned.contains("ready"))
      throw GaveUp("the proof does not know the elements of this arithmetic");
    const RoutineProof proof = proveRoutine(core_, oracle_, use, isKernel ? inner_ : kernels_);
    if (proof.gap.empty()) {
      addProved(routine.symbol);
      return proof.uses;
    }
    // An element of another arithmetic may have spare bytes, of which the contracts do not know.
    const bool mayRefute = isKernel || !specification_.elements.empty();
    if (mayRefute && !result_.counterexample)
      withSimulator([&](simulator::Client &simulator) {
        return findCounterexample(simulator, routine.symbol, signature,
                                  8 * core_.architecture().registerBytes, proof.stopped);
      });
    throw GaveUp(proof.gap);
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
  /// Without the definitions about elements, and with them.
  Vocabulary opaque_, defined_;
  std::list<Callee> callees_;
  std::map<std::uint32_t, Callee *> kernels_, inner_;
  std::optional<simulator::Client> simulator_;
  Correctness result_;
};

} // namespace

Correctness proveCorrect(const std::string &path, const Specification &specification,
                         const ir::Schedule *schedule, const ProofOptions &options) {
  return ImageProof(path, specification, options).run(schedule);
}

} // namespace atomc::audit::exact
