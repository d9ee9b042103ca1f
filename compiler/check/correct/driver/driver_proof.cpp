#include "check/correct/driver/driver_proof.h"

#include "check/correct/counterexample.h"
#include "check/correct/driver/abscissa.h"
#include "check/correct/driver/caller.h"
#include "check/correct/driver/constants.h"
#include "check/correct/driver/entry_proof.h"
#include "check/correct/driver/generator.h"
#include "check/correct/driver/lockstep.h"
#include "check/correct/elements/curve_model.h"
#include "eval/run.h"
#include "eval/valid_exponent.h"
#include "ir/masks.h"
#include "ir/randomness.h"
#include "ir/secrecy.h"
#include "ir/walk.h"
#include "lower/lower.h"
#include "lower/randomness.h"
#include "lower/unset.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace atomc::audit::exact {
namespace {

using lower::Status;

// For each bit of the exponent, and for any driver. A round that scans the exponent takes steps and
// work in proportion to its length, so a long one gets more for each bit.
constexpr std::uint64_t stepsPerBit = 20000;
constexpr std::size_t workPerBit = 8000;
constexpr unsigned fewestBits = 64;
/// Queues, draws and coordinates take so many times the steps on top of that.
constexpr unsigned moreSteps = 6;
/// The same for the work, which a proof that cannot succeed uses up.
constexpr unsigned moreWork = 3;
constexpr unsigned moreWorkForQueues = 40;
/// The rounds from which a loop's relation is guessed, at least.
constexpr unsigned fewestSampledBits = 192;

/// How many of a curve's constants the code converts before anything else.
std::size_t curveConstantsOf(const ir::Schedule &schedule) {
  std::set<mpz_class> used;
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    if (schedule.points && expr.op == ir::Op::Base &&
        expr.value > static_cast<int>(ir::CurveValue::Y))
      used.insert(expr.value);
  });
  const curves::PointFormat format = ir::pointFormatOf(schedule);
  if (format.resultHasY || format.takesTwist)
    return used.size();
  // The test of an x reads a and b, and a base that fails it gives way to the generator's x.
  used.insert({static_cast<int>(ir::CurveValue::A), static_cast<int>(ir::CurveValue::B)});
  return used.size() + (format.baseHasY ? 0 : 1);
}

bool hasAtomicLoop(const ir::Schedule &schedule) {
  bool found = false;
  ir::forEachStmt(schedule.body,
                  [&](const ir::Stmt &stmt) { found |= stmt.kind == ir::Stmt::Kind::AtomicWhile; });
  return found;
}

Reference::Build buildOf(const Specification &specification, const Vocabulary &vocabulary,
                         const ir::Schedule &schedule) {
  Reference::Build build{.k = specification.exponentBits,
                         .masksByChoices = isSet(vocabulary, "has_codes")};
  if (isSet(vocabulary, "scales_selections")) {
    build.scaling.emplace(schedule);
    build.fieldBits = fieldIn(vocabulary).bits();
  }
  while (build.queues.size() < schedule.queues.size()) {
    std::vector<unsigned> sizes;
    for (const Formula &size : vocabulary.listOf("queue_" + std::to_string(build.queues.size())))
      sizes.push_back(sizeIn(vocabulary, size.text().c_str()));
    if (sizes.empty())
      throw GaveUp("the manifest does not give the size of a queue");
    build.queues.push_back({sizes.back(), {sizes.begin(), sizes.end() - 1}});
  }
  return build;
}

struct Setting {
  ExactDomain &core;
  const Specification &specification;
  const Vocabulary &vocabulary;
  const ir::Schedule &schedule;
  const StandIns &calls;
  const Deadline &deadline;
  std::set<ir::VariableId> readWhileUnset;
  std::optional<CurveModel> curve;
  Reference::Build build;
  bool randomized = false;
  /// What the code runs on where `requires` is not met.
  mpz_class validExponent;
  Guesses guesses;
  /// If the base is built in.
  std::optional<Constants> constants;

  std::uint64_t allowance(std::uint64_t more) const {
    return schedule.pairs() *
           (std::max(build.k, fewestBits) + more * (build.k + std::min(2 * build.k, fewestBits)));
  }
  std::uint64_t mostSteps() const {
    const bool takesMore = randomized || schedule.points || !build.queues.empty();
    return stepsPerBit * allowance(takesMore ? moreSteps : 0) * (1 + build.k / 256);
  }
  std::uint64_t mostWork() const {
    return workPerBit * allowance(build.queues.empty() ? moreWork : moreWorkForQueues);
  }
};

/// What is called: NAME; or NAME_init, and then NAME_exp and NAME_wipe, or else their worker.
enum class Calls { One, TwoSteps, Worker };

struct Trial {
  Calls calls = Calls::One;
  bool withNullGenerator = false;
  Lockstep::Loops loops = Lockstep::Loops::ByInduction;
  /// With one it only observes the loops. Without one it is a proof.
  std::optional<mpz_class> exponent;
};

/// The calls of one Trial, beside the schedule.
class Comparison {
public:
  Comparison(Setting &setting, const Trial &trial)
      : setting_(setting), specification_(setting.specification), trial_(trial),
        k_(specification_.exponentBits), run_(setting.core, setting.calls, setting.mostWork()),
        diagrams_(run_.diagrams), format_(ir::pointFormatOf(setting.schedule)),
        bytes_(bytesWith(format_.baseHasY)),
        caller_(run_, specification_, setting.vocabulary, bytesWith(format_.resultHasY),
                trial.exponent.has_value()),
        exponentBytes_((k_ + 7) / 8), pairs_(makePairs()),
        reference_(setting.schedule, setting.build, diagrams_, run_.meanings,
                   [this](unsigned index) { return exponentBit(index); }) {
    setting.core.stepsLeft = setting.mostSteps();
    run_.deadline = setting.deadline;
    if (setting.constants)
      run_.meanings.constants = &*setting.constants;
  }

  std::set<Use> run() {
    const ir::Schedule &schedule = setting_.schedule;
    Node tooLong = Diagrams::no;
    for (const Pair &pair : pairs_)
      for (unsigned index = k_; index < 8 * exponentBytes_; ++index)
        tooLong = diagrams_.either(tooLong, run_.control.bitOf(pair.exponent, index));
    const Node met = reference_.meetsRequirements();
    const ir::Secrecy secrecy(schedule);
    std::array metByKind = met_;
    for (const ir::Expr &requirement : schedule.requirements) {
      Node &kind = metByKind[secrecy.isSecret(requirement)];
      kind = diagrams_.both(kind, reference_.holds(requirement));
    }
    met_ = metByKind;
    if (!setting_.curve && ir::needsUnitBase(schedule))
      for (const Pair &pair : pairs_) {
        const Node isUnit = specification_.base && &pair == &pairs_[0]
                                ? run_.meanings.test("unit", run_.decoded(pair.base))
                            : trial_.exponent ? Diagrams::yes
                                              : diagrams_.variable();
        run_.unitBases[run_.decoded(pair.base)] = isUnit;
        unit_ = diagrams_.both(unit_, isUnit);
      }
    run_.follow(Diagrams::yes, diagrams_.both(caller_.valid(), unit_));
    // Bytes that are no point stand for the generator, so meanings matter for them too.
    if (setting_.curve)
      for (const Pair &pair : pairs_)
        unit_ = diagrams_.both(unit_, run_.passes(format_.baseHasY ? "on_curve" : "canonical",
                                                  run_.contentOf(pair.base)));
    if (!format_.baseHasY)
      unit_ = diagrams_.both(unit_, acceptsAbscissa(run_.decoded(pairs_[0].base)));
    if (setting_.build.scaling)
      shortenExponent();
    // A loop's cursor must come above the bits that it selects from.
    if (hasAtomicLoop(schedule) && trial_.loops == Lockstep::Loops::ByInduction)
      for (unsigned index = 0; index < k_; ++index)
        for (const Pair &pair : pairs_)
          run_.control.bitOf(pair.exponent, index);

    std::optional<std::uint32_t> declassifier;
    if (hasAtomicLoop(schedule) || !schedule.queues.empty())
      declassifier = run_.core.find(specification_.name + "_declassify");
    Lockstep lockstep(run_, reference_, declassifier, trial_.loops, setting_.guesses, cuts_,
                      setting_.deadline);
    const Word result = begin();
    lockstep.runAhead();
    const auto drawn = [&](unsigned bytes) {
      lockstep.runAhead();
      return draw(bytes);
    };
    const std::vector<Node> value = reference_.runAll(
        {.atomicLoop =
             [&](const ir::Stmt &loop) { lockstep.followLoop(loop, [this] { dropDraws(); }); },
         .unset =
             [&](ir::VariableId variable) {
               lockstep.runAhead();
               return startOf(variable);
             },
         .base =
             [this](const ir::Expr &read) {
               return baseOf(pairs_[read.pair()].base,
                             static_cast<ir::CurveValue>(read.value.get_ui()));
             },
         .mark = [&](bool startsRound) { lockstep.passMark(startsRound); },
         .drain = [&](auto hasEntries, auto round) { lockstep.followDrain(hasEntries, round); },
         .randomBits =
             [&](unsigned bytes) {
               return [this, word = drawn(bytes)](unsigned index) {
                 return run_.control.bitOf(word, index);
               };
             },
         .randomElement = [&] { return randomElement(drawn); },
         .scale =
             [&] {
               lockstep.runAhead();
               return nextScale();
             }});
    run_.runTo();
    compare(result, value, diagrams_.either(tooLong, diagrams_.negated(met)));
    if (trial_.calls == Calls::TwoSteps)
      caller_.wipe(context_);
    return run_.uses;
  }

private:
  unsigned bytesWith(bool y) const {
    return sizeIn(setting_.vocabulary, setting_.curve && y ? "point_bytes" : "byte_length");
  }

  /// Whether the code takes an element for an x.
  Node acceptsAbscissa(Node x) {
    return format_.takesTwist ? Diagrams::yes : isAbscissa(run_.meanings, *setting_.curve, x);
  }

  /// If j doublings take the base to infinity, only j bits of the exponent matter to the result,
  /// and the code may drop others. The schedule is right for what is left, since that meets
  /// `requires`.
  void shortenExponent() {
    const unsigned kept = sizeIn(setting_.vocabulary, "(+ small_order_bits 1)") - 1;
    if (kept == 0)
      return;
    const ir::Shortening shortening(setting_.schedule);
    if (!setting_.schedule.points || !setting_.schedule.points->montgomery || !shortening.isAllowed)
      throw GaveUp("the exponent of this schedule may not be shortened");
    isShortened_ = hasSmallOrder(run_.meanings, *setting_.curve,
                                 baseOf(pairs_[0].base, ir::CurveValue::X), kept);
    dropped_ = {kept, k_ - shortening.keepsTopBit};
  }

  /// The schedule is proved for any units, so nothing rests on the order.
  Node nextScale() {
    if (scalesTaken_ == run_.scales.size())
      throw GaveUp("it does not scale where the schedule selects");
    return run_.scales[scalesTaken_++];
  }

  struct Pair {
    Word base;
    Word exponent;
  };

  std::vector<Pair> makePairs() {
    std::vector<Pair> pairs(setting_.schedule.pairs());
    for (unsigned at = 0; at < pairs.size(); ++at)
      pairs[at] = {at == 0 && specification_.base ? constantWord(*specification_.base, bytes_)
                                                  : run_.terms.input(8 * bytes_),
                   trial_.exponent ? constantWord(eval::Input{k_, *trial_.exponent}.exponentOf(at),
                                                  exponentBytes_)
                                   : run_.terms.input(8 * exponentBytes_)};
    return pairs;
  }

  Word constantWord(const mpz_class &value, unsigned length) {
    if (bitLength(value) > 8 * length)
      throw GaveUp("the base in the manifest is too long");
    Parts bytes;
    for (const std::uint8_t byte : bytesOf(value, length, ByteOrder::Little))
      bytes.push_back({Word::constant(byte), 8});
    return concat(bytes, &run_.terms);
  }

  /// The schedule is run on an exponent that meets `requires`, as the code is.
  Node exponentBit(unsigned index) {
    const bool secret = setting_.schedule.parameters[ir::exponentOfPair(index / k_)].secret;
    const Node bit =
        diagrams_.select(met_[secret], run_.control.bitOf(pairs_[index / k_].exponent, index % k_),
                         mpz_tstbit(setting_.validExponent.get_mpz_t(), index));
    cuts_.keep(bit);
    const bool mayDrop = index >= dropped_.first && index < dropped_.second;
    return mayDrop ? diagrams_.select(isShortened_, Diagrams::no, bit) : bit;
  }

  /// Starts the call that gives the result, and tells where that goes.
  Word begin() {
    llvm::SmallVector<Word> arguments;
    if (trial_.calls != Calls::One)
      arguments.push_back(context_ = caller_.setUp());
    const Word result = caller_.addResult();
    arguments.push_back(result);
    if (!specification_.base)
      arguments.push_back(caller_.addInput(pairs_[0].base, bytes_));
    arguments.push_back(caller_.addInput(pairs_[0].exponent, exponentBytes_));
    if (specification_.takesModulus && trial_.calls == Calls::One)
      arguments.push_back(caller_.addModulus());
    for (const Pair &pair : llvm::drop_begin(pairs_))
      arguments.append(
          {caller_.addInput(pair.base, bytes_), caller_.addInput(pair.exponent, exponentBytes_)});
    if (trial_.withNullGenerator) {
      arguments.append({Word{}, run_.terms.input(run_.terms.pointerBits())});
    } else if (setting_.randomized) {
      generator_.emplace(
          run_, trial_.exponent ? std::optional<unsigned>(trial_.exponent->get_ui()) : std::nullopt,
          [this](Node failed) { reference_.raise(Reference::BadRandom, failed); });
      llvm::append_range(arguments, generator_->arguments());
    }
    if (trial_.calls == Calls::Worker && setting_.randomized) {
      const unsigned size = run_.core.architecture().pointerBytes;
      const Word state = arguments.pop_back_val();
      const Word source = run_.core.addObject(
          wordsOfSource * size, run_.core.architecture().registerBytes, Object::Use::Writable);
      run_.core.write(source, wordsOfSource * size,
                      openedSource(std::exchange(arguments.back(), source), state, 8 * size));
    }
    caller_.call(trial_.calls == Calls::Worker     ? lower::workerSymbol("")
                 : trial_.calls == Calls::TwoSteps ? "_exp"
                                                   : "",
                 arguments);
    return result;
  }

  Word draw(unsigned bytes) {
    if (!generator_) {
      reference_.raise(Reference::BadRandom, Diagrams::yes);
      return {};
    }
    const std::optional<Word> word = generator_->take(bytes);
    if (!word)
      throw GaveUp("it does not draw where the schedule does");
    return *word;
  }

  void dropDraws() {
    if (generator_)
      generator_->dropDraws();
  }

  /// The schedule is proved for any unit, and this is one. lower::Randomness says why.
  Node randomElement(llvm::function_ref<Word(unsigned)> drawn) {
    if (setting_.curve && !setting_.schedule.points)
      throw GaveUp("the proof does not cover random points");
    const unsigned length = sizeIn(setting_.vocabulary, "byte_length");
    const bool isBinary = setting_.curve && setting_.curve->field.isBinary();
    const unsigned count = isBinary ? length : length + lower::spareElementBytes;
    const Word word = drawn(count);
    Parts reversed;
    for (unsigned byte = count; byte-- > 0;)
      reversed.push_back({field(word, 8 * byte, 8), 8});
    const Word bytes = concat(reversed, &run_.terms);
    Meanings &meanings = run_.meanings;
    const Node value = isBinary ? run_.decoded(bytes) : run_.integer(bytes);
    if (setting_.curve)
      return diagrams_.select(meanings.test("same", value, meanings.integer(0)),
                              meanings.integer(1), value);
    Node power = value;
    for (unsigned exponent = 1; exponent < 8 * length; exponent *= 2)
      power = meanings.apply("times", power, power);
    return meanings.apply(
        "plus", value, meanings.apply("decoded", meanings.apply("cofactor", run_.encoded(power))));
  }

  Node baseOf(Word base, ir::CurveValue which) {
    if (!setting_.curve)
      return run_.decoded(base);
    const CurveModel &curve = *setting_.curve;
    if (which == ir::CurveValue::X && !format_.baseHasY)
      return diagrams_.select(format_.takesTwist ? Diagrams::yes : unit_, run_.decoded(base),
                              run_.meanings.literal("decoded", curve.generator.x));
    const bool isY = which == ir::CurveValue::Y;
    if (isY || which == ir::CurveValue::X)
      return run_.meanings.apply(!setting_.schedule.points ? "point_of"
                                 : isY                     ? "ordinate"
                                                           : "abscissa",
                                 run_.contentOf(base));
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
    /// Of a result that is x alone.
    Node isAbscissa = Diagrams::yes;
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
    Output output{.infinite = isZero(value.back())};
    output.lost = diagrams_.both(output.infinite, isZero(value[system.witnessOfInfinity()]));
    const Node inverse = meanings.apply("reciprocal", value.back());
    const auto scaled = [&](Node coordinate, unsigned weight) {
      while (weight-- > 0)
        coordinate = meanings.apply("times", coordinate, inverse);
      return coordinate;
    };
    std::vector<Node> affine{scaled(value[0], system.xWeight)};
    if (system.hasY())
      affine.push_back(scaled(value[1], system.yWeight));
    // As ir::PointBase::montgomery says.
    if (setting_.schedule.points->montgomery) {
      const Node isOrigin = isZero(baseOf(pairs_[0].base, ir::CurveValue::X));
      output.infinite =
          diagrams_.select(isOrigin, diagrams_.negated(exponentBit(0)), output.infinite);
      output.lost = diagrams_.select(isOrigin, Diagrams::no, output.lost);
      // Both coordinates of that base are its x.
      for (Node &coordinate : affine)
        coordinate =
            diagrams_.select(isOrigin, baseOf(pairs_[0].base, ir::CurveValue::X), coordinate);
    }
    output.content = system.hasY() ? meanings.apply("encoded_pair", affine[0], affine[1])
                                   : run_.encoded(affine[0]);
    if (!system.hasY())
      output.isAbscissa = acceptsAbscissa(affine[0]);
    return output;
  }

  Node statusOf(const Output &output, Node badExponent, Node badRandom) {
    // The schedule's proof rules this out, so it is there for faults.
    Node status = Diagrams::no;
    const auto putFirst = [&](Node condition, Status which) {
      status = caller_.statusIf(condition, which, status);
    };
    if (setting_.curve)
      putFirst(diagrams_.negated(format_.resultHasY ? run_.passes("on_curve", output.content)
                                                    : output.isAbscissa),
               Status::CheckFailed);
    putFirst(output.infinite, Status::Infinity);
    putFirst(reference_.flag(Reference::FailFired), Status::GaveUp);
    putFirst(reference_.flag(Reference::CheckFailed), Status::CheckFailed);
    putFirst(reference_.flag(Reference::Overflowed), Status::GaveUp);
    putFirst(badRandom, Status::BadRandom);
    if (setting_.schedule.points)
      putFirst(output.lost, setting_.schedule.points->margin ? Status::BadExponent
                            : setting_.schedule.mayFail      ? Status::GaveUp
                                                             : Status::CheckFailed);
    putFirst(diagrams_.negated(unit_), Status::BadBase);
    putFirst(badExponent, Status::BadExponent);
    return status;
  }

  void compare(Word result, const std::vector<Node> &value, Node badExponent) {
    const Output output = outputOf(value);
    Node status = statusOf(output, badExponent, reference_.flag(Reference::BadRandom));
    // Without a generator it fails at its first draw, which may be one of the code's own.
    if (trial_.withNullGenerator &&
        (!ir::drawsRandom(setting_.schedule.body) || !caller_.returns(status)))
      status = statusOf(output, badExponent, Diagrams::yes);
    caller_.expect(status, result, output.content);
  }

  /// The code starts registers that it may read unset with the multiples of a constant.
  std::vector<Node> startOf(ir::VariableId variable) {
    if (specification_.base && (!setting_.curve || !format_.baseHasY))
      std::erase(run_.decodedConstants, run_.meanings.literal("decoded", *specification_.base));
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

  Setting &setting_;
  const Specification &specification_;
  const Trial trial_;
  const unsigned k_;
  DriverRun run_;
  Diagrams &diagrams_;
  const curves::PointFormat format_;
  const unsigned bytes_;
  Caller caller_;
  const unsigned exponentBytes_;
  const std::vector<Pair> pairs_;
  Reference reference_;
  Cuts cuts_{run_, reference_};
  std::optional<Generator> generator_;
  Word context_;
  Node unit_ = Diagrams::yes;
  /// When the exponent's bits from the first position up to the second do not count.
  Node isShortened_ = Diagrams::no;
  std::pair<unsigned, unsigned> dropped_;
  std::size_t scalesTaken_ = 0;
  /// Whether the public exponents meet `requires`, and the secret ones, once that is known.
  std::array<Node, 2> met_{Diagrams::yes, Diagrams::yes};
};

/// Exponents that meet `requires`, the likeliest to show a fault first.
std::vector<mpz_class> sampleExponents(const Setting &setting, unsigned count) {
  const unsigned k = setting.specification.exponentBits;
  gmp_randclass random(gmp_randinit_lc_2exp_size, 64);
  std::vector<mpz_class> exponents;
  while (exponents.size() < count) {
    const unsigned joined = k * setting.schedule.pairs();
    const mpz_class wish =
        exponents.size() == 1 ? twoTo(joined) - 1 : mpz_class(random.get_z_bits(joined));
    exponents.push_back(eval::findValidExponent(setting.schedule, k, wish, setting.deadline)
                            .value_or(setting.validExponent));
  }
  return exponents;
}

/// A loop whose rounds the exponent does not decide needs no induction, but that is the quicker.
std::set<Use> proveCall(Setting &setting, Trial &trial) {
  try {
    return Comparison(setting, trial).run();
  } catch (const GaveUp &first) {
    if (trial.loops == Lockstep::Loops::Unrolled || !hasAtomicLoop(setting.schedule) ||
        setting.deadline.passed())
      throw;
    trial.loops = Lockstep::Loops::Unrolled;
    try {
      return Comparison(setting, trial).run();
    } catch (const GaveUp &) {
      throw GaveUp(first.what());
    }
  }
}

} // namespace

DriverProof proveDriver(ExactDomain &core, const Specification &specification,
                        const Vocabulary &vocabulary, const ir::Schedule &schedule,
                        const StandIns &calls, const Deadline &deadline) {
  const unsigned k = specification.exponentBits;
  const std::optional<mpz_class> valid = eval::findValidExponent(schedule, k, 0, deadline);
  if (!valid)
    throw GaveUp("no exponent meets 'requires'");
  Setting setting{core,
                  specification,
                  vocabulary,
                  schedule,
                  calls,
                  deadline,
                  lower::findReadWhileUnset(schedule, k),
                  curveIn(vocabulary),
                  buildOf(specification, vocabulary, schedule),
                  isSet(vocabulary, "randomized"),
                  *valid};
  if (specification.base)
    setting.constants.emplace(specification, setting.curve, setting.curve && !schedule.points);
  DriverProof proof;
  std::vector ways{Calls::One};
  if (specification.takesModulus) {
    // An induction follows only what is on the stack, and a worker's source would not be.
    const auto uses =
        setting.randomized && hasAtomicLoop(schedule)
            ? std::nullopt
            : proveEntryPoints(core, specification, vocabulary, calls, schedule.pairs());
    ways = uses ? std::vector{Calls::Worker} : std::vector{Calls::One, Calls::TwoSteps};
    proof.uses = uses.value_or(proof.uses);
  }
  Trial trial{ways.front()};
  const auto observe = [&](unsigned count) {
    for (const mpz_class &exponent : sampleExponents(setting, count)) {
      proof.suspect = exponent;
      Comparison(setting, {trial.calls, false, Lockstep::Loops::Observed, exponent}).run();
      proof.suspect.reset();
    }
  };
  const unsigned samples = llvm::divideCeil(fewestSampledBits, k);
  try {
    if (hasAtomicLoop(schedule))
      observe(samples);
    for (const Calls way : ways)
      for (const bool withNullGenerator : {false, true})
        if (!withNullGenerator || setting.randomized) {
          trial = {way, withNullGenerator, trial.loops};
          proof.uses.merge(proveCall(setting, trial));
        }
    return proof;
  } catch (const GaveUp &reason) {
    proof.gap = reason.what();
  }
  try {
    if (!proof.suspect && !deadline.passed())
      observe(samples + 1);
  } catch (const GaveUp &) {
    return proof;
  }
  return proof;
}

} // namespace atomc::audit::exact
