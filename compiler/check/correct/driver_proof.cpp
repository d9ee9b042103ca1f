#include "check/correct/driver_proof.h"

#include "check/correct/counterexample.h"
#include "check/correct/curve_model.h"
#include "check/correct/induction.h"
#include "eval/residues.h"
#include "eval/run.h"
#include "eval/valid_exponent.h"
#include "ir/masks.h"
#include "ir/walk.h"
#include "lower/status.h"
#include "lower/unset.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

using lower::Status;

// For each bit of the exponent, and for any driver. A round that scans the exponent takes steps and
// work in proportion to its length, so a long one gets more for each bit.
constexpr std::uint64_t stepsPerBit = 20000;
constexpr std::size_t workPerBit = 8000;
constexpr unsigned fewestBits = 64;
/// The rounds from which a loop's relation is guessed, at least.
constexpr unsigned fewestSampledBits = 192;
/// Some seconds of a simulator.
constexpr std::uint64_t mostReplayedSteps = 150'000'000;

unsigned sizeIn(const Vocabulary &vocabulary, const char *term) {
  constexpr unsigned largest = 1 << 16;
  const std::optional<mpz_class> size = evaluate(vocabulary.read(term), {});
  if (!size || *size <= 0 || *size > largest)
    throw GaveUp("a size in the manifest is out of range");
  return size->get_ui();
}

unsigned contextBytesOf(const Vocabulary &vocabulary) {
  return sizeIn(vocabulary, "(* limb_bytes (+ limbs inverse_limbs 1 extra_limbs limbs 1))");
}

/// How many of a curve's constants the code converts before anything else.
std::size_t curveConstantsOf(const ir::Schedule &schedule) {
  std::set<mpz_class> used;
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    if (schedule.points && expr.op == ir::Op::Base &&
        expr.value > static_cast<int>(ir::CurveValue::Y))
      used.insert(expr.value);
  });
  return used.size();
}

/// By a loop, and the return address at its test.
using Guesses = std::map<std::pair<const ir::Stmt *, Bits>, RelationGuess>;

struct Setting {
  ExactDomain &core;
  const Specification &specification;
  const Vocabulary &vocabulary;
  const ir::Schedule &schedule;
  const StandIns &calls;
  const Deadline &deadline;
  std::set<ir::VariableId> readWhileUnset;
  std::optional<CurveModel> curve;
  Guesses guesses;
};

/// One call of NAME, or one of each of NAME_init, NAME_exp and NAME_wipe, beside the schedule.
class Comparison {
public:
  /// With an exponent it only observes the loops. Without one it is a proof.
  Comparison(Setting &setting, bool inTwoSteps, const std::optional<mpz_class> &exponent)
      : setting_(setting), specification_(setting.specification), core_(setting.core),
        k_(specification_.exponentBits), inTwoSteps_(inTwoSteps), observes_(exponent),
        run_(core_, setting.calls, workPerBit * std::max(k_, fewestBits)), diagrams_(run_.diagrams),
        bytes_(sizeIn(setting.vocabulary, setting.curve ? "point_bytes" : "byte_length")),
        exponentBytes_((k_ + 7) / 8), base_(run_.terms.input(8 * bytes_)),
        modulus_(run_.terms.input(8 * bytes_, exponent ? std::optional(true) : std::nullopt)),
        exponent_(exponent ? constantWord(*exponent) : run_.terms.input(8 * exponentBytes_)),
        reference_(setting.schedule, k_, diagrams_, run_.meanings,
                   [this](unsigned index) { return run_.control.bitOf(exponent_, index); }) {
    core_.stepsLeft = stepsPerBit * std::max(k_, fewestBits) * (1 + k_ / 256);
  }

  std::set<Use> run() {
    valid_ = specification_.takesModulus ? run_.control.bitOf(modulus_, 0) : Diagrams::yes;
    Node tooLong = Diagrams::no;
    for (unsigned index = k_; index < 8 * exponentBytes_; ++index)
      tooLong = diagrams_.either(tooLong, run_.control.bitOf(exponent_, index));
    const Node met = reference_.meetsRequirements();
    if (!setting_.curve && ir::needsUnitBase(setting_.schedule)) {
      unit_ = observes_ ? Diagrams::yes : diagrams_.variable();
      run_.unitBase = {run_.decoded(base_), unit_};
    }
    run_.follow(Diagrams::yes, diagrams_.both(diagrams_.both(valid_, unit_), met));
    // Bytes that are no point stand for the generator, so meanings matter for them too.
    if (setting_.curve)
      unit_ = run_.passes("on_curve", run_.contentOf(base_));
    // The machine runs on another exponent where `requires` is not met.
    loopsFollowExponent_ = met == Diagrams::yes;
    if (!specification_.declassifier.empty()) {
      pause_ = core_.find(specification_.declassifier);
      // A loop's cursor must come above the bits that it selects from.
      for (unsigned index = 0; index < k_; ++index)
        run_.control.bitOf(exponent_, index);
    }

    const Word result = begin();
    // The machine goes first, as far as the first test of a loop.
    isAhead_ = !run_.runTo(pause_);
    const std::vector<Node> value =
        reference_.runAll({[this](const ir::Stmt &loop) { followLoop(loop); },
                           [this](ir::VariableId variable) { return startOf(variable); },
                           [this](ir::CurveValue which) { return baseOf(which); }});
    run_.runTo();
    if (specification_.takesModulus && run_.modulus != modulus_)
      throw GaveUp("the context is not set up from the modulus");
    compare(result, value, diagrams_.either(tooLong, diagrams_.negated(met)));
    if (inTwoSteps_)
      wipe();
    return run_.uses;
  }

private:
  Word constantWord(const mpz_class &value) {
    Parts bytes;
    for (const std::uint8_t byte : bytesOf(value, exponentBytes_, ByteOrder::Little))
      bytes.push_back({Word::constant(byte), 8});
    return concat(bytes, &run_.terms);
  }

  Word addInput(Word value, unsigned bytes) {
    const Word address = core_.addObject(bytes, 1, Object::Use::Input);
    core_.fill(*run_.terms.placeOf(address), bytes, value, ByteOrder::Big);
    return address;
  }

  void call(const char *suffix, llvm::ArrayRef<Word> pointers) {
    Parts arguments;
    for (const Word pointer : pointers)
      arguments.push_back({pointer, run_.terms.pointerBits()});
    core_.beginCall(core_.find(specification_.name + suffix), arguments);
  }

  void expectStatus(Node status) {
    const unsigned bytes = core_.architecture().pointerBytes;
    if (!diagrams_.implies(run_.path, run_.control.equals(core_.endCall(bytes), 8 * bytes, status)))
      throw GaveUp("its status may not be the schedule's");
  }

  Node statusIf(Node condition, Status status, Node otherwise) {
    return diagrams_.select(condition, diagrams_.leaf(static_cast<int>(status)), otherwise);
  }

  /// Starts the call that gives the result, and tells where that goes.
  Word begin() {
    const Word result = core_.addObject(bytes_, 1, Object::Use::Output);
    llvm::SmallVector<Word> arguments{result, addInput(base_, bytes_),
                                      addInput(exponent_, exponentBytes_)};
    if (specification_.takesModulus)
      arguments.push_back(addInput(modulus_, bytes_));
    if (inTwoSteps_) {
      context_ = core_.addObject(contextBytesOf(setting_.vocabulary),
                                 core_.architecture().registerBytes, Object::Use::Writable);
      call("_init", {context_, arguments.back()});
      run_.runTo();
      expectStatus(statusIf(diagrams_.negated(valid_), Status::BadModulus, Diagrams::no));
      // Threads may share the context, and the modulus need not outlive NAME_init.
      core_.setUse(context_, Object::Use::ReadOnly);
      core_.setUse(arguments.pop_back_val(), Object::Use::Gone);
      arguments.insert(arguments.begin(), context_);
    }
    call(inTwoSteps_ ? "_exp" : "", arguments);
    return result;
  }

  /// A context of zeros is one of those that an even modulus may leave, for all that is assumed of
  /// them. So NAME_exp refuses it too.
  void wipe() {
    core_.setUse(context_, Object::Use::Writable);
    call("_wipe", {context_});
    run_.runTo();
    core_.endCall(0);
    if (core_.read(context_, contextBytesOf(setting_.vocabulary)) != Word{})
      throw GaveUp("a wiped context may not be zero");
  }

  Node baseOf(ir::CurveValue which) {
    if (!setting_.curve)
      return run_.decoded(base_);
    const CurveModel &curve = *setting_.curve;
    const bool isY = which == ir::CurveValue::Y;
    if (isY || which == ir::CurveValue::X)
      return run_.meanings.apply(!setting_.schedule.points ? "point_of"
                                 : isY                     ? "ordinate"
                                                           : "abscissa",
                                 run_.contentOf(base_));
    mpz_class constant = which == ir::CurveValue::A ? curve.a : curve.b;
    for (auto root = static_cast<int>(ir::CurveValue::B); root < static_cast<int>(which); ++root)
      constant = curve.field.squareRoot(constant);
    return run_.meanings.literal("decoded", constant);
  }

  /// The bytes of a result, and for a curve when it has none.
  struct Output {
    Node content = 0;
    Node infinite = Diagrams::no;
    /// A schedule's own formulas have met an exceptional case, and left all zeros.
    Node lost = Diagrams::no;
  };

  Output outputOf(const std::vector<Node> &value) {
    Meanings &meanings = run_.meanings;
    if (!llvm::all_of(value, [&](Node node) { return meanings.isElement(node); }))
      throw GaveUp("the schedule may return a register that is not set");
    if (!setting_.schedule.points)
      return {run_.encoded(value.at(0)),
              setting_.curve ? meanings.test("infinite", value[0], value[0]) : Diagrams::no};
    const ir::CoordinateSystem &system = ir::coordinateSystems.at(reference_.system.value());
    const auto isZero = [&](Node node) { return meanings.test("same", node, meanings.integer(0)); };
    const Node infinite = isZero(value.at(2));
    const Node inverse = meanings.apply("reciprocal", value[2]);
    const auto scaled = [&](Node coordinate, unsigned weight) {
      while (weight-- > 0)
        coordinate = meanings.apply("times", coordinate, inverse);
      return coordinate;
    };
    const Node x = scaled(value[0], system.xWeight);
    return {meanings.apply("encoded_pair", x, scaled(value[1], system.yWeight)), infinite,
            diagrams_.both(infinite, isZero(value[system.witnessOfInfinity()]))};
  }

  void compare(Word result, const std::vector<Node> &value, Node badExponent) {
    const Output output = outputOf(value);
    // The schedule's proof rules this out, so it is there for faults.
    Node status = setting_.curve
                      ? statusIf(diagrams_.negated(run_.passes("on_curve", output.content)),
                                 Status::CheckFailed, 0)
                      : 0;
    status = statusIf(output.infinite, Status::Infinity, status);
    status = statusIf(reference_.variables[reference_.gaveUp()][0], Status::GaveUp, status);
    status =
        statusIf(reference_.variables[reference_.checkFailed()][0], Status::CheckFailed, status);
    if (setting_.schedule.points)
      status = statusIf(output.lost,
                        setting_.schedule.points->margin ? Status::BadExponent
                        : setting_.schedule.mayFail      ? Status::GaveUp
                                                         : Status::CheckFailed,
                        status);
    status = statusIf(diagrams_.negated(unit_), Status::BadBase, status);
    status = statusIf(badExponent, Status::BadExponent, status);
    status = statusIf(diagrams_.negated(valid_), Status::BadModulus, status);
    expectStatus(status);
    const Node wanted =
        diagrams_.select(diagrams_.equal(status, Diagrams::no), output.content, run_.zeros());
    const Node given = run_.contentOf(core_.read(result, bytes_, ByteOrder::Big));
    if (!diagrams_.implies(run_.path, diagrams_.equal(given, wanted)))
      throw GaveUp("its result is not shown to be the schedule's");
  }

  /// The code starts registers that it may read unset with the multiples of a constant.
  std::vector<Node> startOf(ir::VariableId variable) {
    const auto filled = setting_.readWhileUnset.find(variable);
    const std::size_t number = std::distance(setting_.readWhileUnset.begin(), filled) +
                               curveConstantsOf(setting_.schedule);
    if (filled == setting_.readWhileUnset.end() || number >= run_.decodedConstants.size())
      return {};
    const char *law = setting_.curve && !setting_.schedule.points ? "times" : "plus";
    std::vector<Node> cells{run_.decodedConstants[number]};
    while (cells.size() < setting_.schedule.variables[variable].size())
      cells.push_back(run_.meanings.apply(law, cells.back(), cells.front()));
    return cells;
  }

  void advance() {
    setting_.deadline.enforce();
    if (!std::exchange(isAhead_, false) && run_.runTo(pause_))
      throw GaveUp("it returns before the schedule's loop has ended");
  }

  /// Which test the machine is at. Only guesses depend on this.
  Guesses::key_type testOf(const ir::Stmt &loop) {
    return {&loop, constantOf(core_.get(core_.architecture().link)).value_or(0)};
  }

  void followLoop(const ir::Stmt &loop) {
    const LoopTest test{run_, reference_, loop};
    for (std::optional<Guesses::key_type> last;; reference_.run(loop.body)) {
      if (pause_) {
        advance();
        const Guesses::key_type place = testOf(loop);
        RelationGuess &guess = setting_.guesses[place];
        if (observes_)
          guess.observe(test, std::exchange(last, place) == place);
        else if (guess.repeats() && loopsFollowExponent_)
          return proveLoop(test, guess.guess(), [this] { advance(); });
      }
      const Node condition = reference_.holds(loop.values[0]);
      if (diagrams_.both(run_.meanings.care, condition) == Diagrams::no)
        return;
      if (!diagrams_.implies(run_.meanings.care, condition))
        throw GaveUp("the proof does not cover this atomic loop");
    }
  }

  Setting &setting_;
  const Specification &specification_;
  ExactDomain &core_;
  const unsigned k_;
  const bool inTwoSteps_;
  const bool observes_;
  DriverRun run_;
  Diagrams &diagrams_;
  const unsigned bytes_, exponentBytes_;
  const Word base_, modulus_, exponent_;
  Reference reference_;
  Word context_;
  Node valid_ = 0;
  Node unit_ = Diagrams::yes;
  bool loopsFollowExponent_ = false;
  /// Whether the machine waits at a test that the schedule has yet to reach.
  bool isAhead_ = false;
  std::optional<std::uint32_t> pause_;
};

/// Exponents that meet `requires` where it can be, the likeliest to show a fault first.
std::vector<mpz_class> sampleExponents(const Setting &setting, unsigned count) {
  const unsigned k = setting.specification.exponentBits;
  gmp_randclass random(gmp_randinit_lc_2exp_size, 64);
  std::vector<mpz_class> exponents;
  for (unsigned trial = 0; exponents.size() < count && trial < 64 * count; ++trial) {
    const mpz_class exponent = trial == 1 ? twoTo(k) - 1 : mpz_class(random.get_z_bits(k));
    if (eval::meetsRequirements(setting.schedule, k, exponent))
      exponents.push_back(exponent);
  }
  return exponents;
}

/// A call that the schedule has a result for.
struct Expected {
  mpz_class base, modulus, result;
};

std::optional<Expected> powerOf(const ir::Schedule &schedule, const Vocabulary &vocabulary,
                                unsigned k, const mpz_class &exponent) {
  const unsigned bytes = sizeIn(vocabulary, "byte_length");
  const eval::Flow flow(schedule);
  const eval::Run run = eval::run(flow, {k, exponent});
  gmp_randclass random(gmp_randinit_lc_2exp_size, 64);
  Values values{{"n", random.get_z_bits(8 * bytes) | 1 | twoTo(8 * bytes - 1)}};
  meet(vocabulary.read("fixed"), values, {"n"});
  eval::Residues residues{values["n"], random.get_z_range(values["n"])};
  while (gcd(residues.base, residues.modulus) != 1)
    residues.base += 1;
  residues.base %= residues.modulus;
  if (run.end != eval::Run::End::Returned || run.failed)
    return std::nullopt;
  return Expected{residues.base, residues.modulus,
                  eval::evaluate(run.tape, residues).at(run.tape.result.value())};
}

/// The schedule is proved to give the multiple, unless its header allows that it fails.
std::optional<Expected> multipleOn(const CurveModel &curve, const ir::Schedule &schedule,
                                   unsigned k, const mpz_class &exponent) {
  const curves::Point &base = curve.generator;
  const curves::Point result = curve.multiply(exponent, base);
  const unsigned margin = schedule.points ? schedule.points->margin.value_or(0) : 0;
  if (schedule.mayFail || result.infinite || !eval::meetsRequirements(schedule, k, exponent) ||
      (schedule.points && exponent + margin >= curve.order))
    return std::nullopt;
  const auto packed = [&](const curves::Point &point) {
    return mpz_class((point.x << 8 * curve.field.bytes()) + point.y);
  };
  return Expected{packed(base), 0, packed(result)};
}

} // namespace

DriverProof proveDriver(ExactDomain &core, const Specification &specification,
                        const Vocabulary &vocabulary, const ir::Schedule &schedule,
                        const StandIns &calls, const Deadline &deadline) {
  Setting setting{core,
                  specification,
                  vocabulary,
                  schedule,
                  calls,
                  deadline,
                  lower::findReadWhileUnset(schedule, specification.exponentBits),
                  curveIn(vocabulary)};
  DriverProof proof;
  const auto observe = [&](bool inTwoSteps, unsigned count) {
    for (const mpz_class &exponent : sampleExponents(setting, count)) {
      Comparison comparison(setting, inTwoSteps, exponent);
      proof.suspect = exponent;
      comparison.run();
      proof.suspect.reset();
    }
  };
  const unsigned samples = llvm::divideCeil(fewestSampledBits, specification.exponentBits);
  for (const bool inTwoSteps : {false, true}) {
    if (inTwoSteps && !specification.takesModulus)
      break;
    try {
      if (!specification.declassifier.empty() && !inTwoSteps)
        observe(inTwoSteps, samples);
      proof.uses.merge(Comparison(setting, inTwoSteps, std::nullopt).run());
      continue;
    } catch (const GaveUp &reason) {
      proof.gap = reason.what();
    }
    try {
      if (!proof.suspect && !deadline.passed())
        observe(inTwoSteps, samples + 1);
    } catch (const GaveUp &) {
      return proof;
    }
    return proof;
  }
  return proof;
}

std::optional<Counterexample> replayDriver(simulator::Client &simulator,
                                           const Specification &specification,
                                           const Vocabulary &vocabulary,
                                           const ir::Schedule &schedule,
                                           const mpz_class &exponent) {
  const std::optional<CurveModel> curve = curveIn(vocabulary);
  const unsigned bytes = sizeIn(vocabulary, curve ? "point_bytes" : "byte_length");
  const unsigned k = specification.exponentBits;
  const std::optional<Expected> expected = curve ? multipleOn(*curve, schedule, k, exponent)
                                                 : powerOf(schedule, vocabulary, k, exponent);
  if (!expected)
    return std::nullopt;
  const auto &[base, modulus, wanted] = *expected;
  Counterexample found{.inputs = {{"base", toHex(base)}, {"exponent", toHex(exponent)}}};
  if (!curve)
    found.inputs["modulus"] = toHex(modulus);
  using simulator::Pointer;
  const unsigned statusBytes = std::max(2U, sizeIn(vocabulary, "limb_bytes"));
  // Far more than a product for each bit takes, with every entry of a table read beside it.
  const std::uint64_t ample = 100 * std::uint64_t{k + 64} * (bytes + 32) * (bytes + 32);
  simulator::Call call{.buffers = {simulator::Bytes(bytes), bytesOf(base, bytes, ByteOrder::Big),
                                   bytesOf(exponent, (k + 7) / 8, ByteOrder::Big),
                                   bytesOf(modulus, bytes, ByteOrder::Big),
                                   simulator::Bytes(contextBytesOf(vocabulary))},
                       .resultBytes = statusBytes,
                       .stepLimit = std::min(ample, mostReplayedSteps)};
  const auto perform = [&](const char *suffix, std::vector<simulator::Argument> arguments) {
    call.function = found.function = specification.name + suffix;
    call.arguments = std::move(arguments);
    const simulator::Outcome outcome = simulator.call(call);
    call.buffers[4] = outcome.buffers[4];
    const int status = outcome.signedResult(statusBytes);
    const mpz_class result = numberIn(outcome.buffers[0], ByteOrder::Big);
    found.outcome = "gives " +
                    (status != 0 ? "the status " + std::to_string(status) : toHex(result)) +
                    ", and the schedule gives " + toHex(wanted);
    return status == 0 && (result == wanted || call.arguments.size() == 2);
  };
  try {
    const bool right = perform("", {Pointer{0}, Pointer{1}, Pointer{2}, Pointer{3}}) &&
                       (!specification.takesModulus ||
                        (perform("_init", {Pointer{4}, Pointer{3}}) &&
                         perform("_exp", {Pointer{4}, Pointer{0}, Pointer{1}, Pointer{2}})));
    return right ? std::nullopt : std::optional(found);
  } catch (const simulator::Fault &fault) {
    found.outcome = std::string("fails: ") + fault.what();
    return fault.exhausted ? std::nullopt : std::optional(found);
  }
}

} // namespace atomc::audit::exact
