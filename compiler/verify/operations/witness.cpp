#include "verify/operations/witness.h"

#include "curves/curve_file.h"
#include "curves/decompress.h"
#include "eval/operation_inputs.h"
#include "support/number.h"
#include "support/prime.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace atomc::verify::operations {
namespace {

/// In runs at a tiny size, so that a verdict does not depend on the speed of the machine.
constexpr unsigned samplingEffort = 48;
constexpr unsigned refutingEffort = 2400;
constexpr unsigned fewestRuns = 4;
constexpr std::size_t maxSamples = 48;

constexpr unsigned operandSizes[] = {1, 2, 3, 4, 8, 16, 33, 66, 128, 256, 384, 512};
constexpr std::size_t smallSizeCount = 5;
constexpr std::size_t largeSizeCount = 3;
constexpr const char *largeCurves[] = {"p256",    "secp256k1", "curve25519",
                                       "ed25519", "b163",      "p521"};

/// With a generator whose order is the greatest, or the greatest prime.
std::optional<curves::Curve> makeTinyCurve(const curves::CurveGroup &group, bool primeOrder) {
  if (group.isSingular() || !group.hasCompleteLaw())
    return std::nullopt;
  curves::Curve curve{group};
  std::vector<curves::Point> finite;
  for (mpz_class x = 0; x < group.field.size(); ++x)
    if (const std::optional<curves::Point> point = pointAbove(curve, x)) {
      const curves::Point other = group.form == curves::CurveForm::Edwards
                                      ? curves::Point{x, group.field.negate(point->y)}
                                      : group.negate(*point);
      finite.push_back(*point);
      if (other != *point)
        finite.push_back(other);
    }
  const mpz_class count = finite.size() + (group.neutral().infinite ? 1 : 0);
  for (const curves::Point &point : finite) {
    mpz_class order = 1;
    while (count % order != 0 || group.multiply(order, point) != group.neutral())
      ++order;
    if (order > curve.order && (!primeOrder || passesAsPrime(order))) {
      curve.generator = point;
      curve.order = order;
    }
  }
  if (curve.order < 3)
    return std::nullopt;
  curve.cofactor = count / curve.order;
  return curve;
}

bool mayMeetRequirements(const eval::SizedOperation &sized) {
  return llvm::all_of(sized.schedule.operation->tests, [&](const ir::Test &test) {
    return test.kind != ir::Test::Kind::Requirement || sized.sizes.ranges[test.holds].high != 0;
  });
}

/// About how many runs at a tiny size take as long as one.
unsigned costOf(const eval::SizedOperation &sized) {
  unsigned bytes = (sized.constants.fieldBits + 7) / 8;
  for (const ir::Buffer &input : sized.schedule.operation->inputs)
    for (const ir::Field &field : input.fields)
      if (field.bytes && field.encoding != ir::Field::Encoding::Point)
        bytes = std::max(bytes, sized.bytesOf(field));
  return std::max(bytes * bytes / 32, 1U);
}

Witness witnessOf(const eval::SizedOperation &sized, const eval::OperationInputs &inputs,
                  const eval::OperationRun &run) {
  Witness witness{.k = 8 * sized.operandBytes, .draws = {run.draws}};
  for (const auto [index, input] : llvm::enumerate(inputs)) {
    const ir::Field &field = sized.fieldOf(index);
    if (field.encoding == ir::Field::Encoding::Point) {
      witness.parameters.emplace_back(field.name + ".x", input.point.x);
      witness.parameters.emplace_back(field.name + ".y", input.point.y);
      continue;
    }
    witness.parameters.emplace_back(field.name, input.number);
    if (!field.bytes)
      witness.parameters.emplace_back(field.name + ".bytes", input.bytes);
  }
  if (const std::optional<curves::Curve> &curve = sized.curve)
    witness.curve = !curve->name.empty()
                        ? curve->name
                        : curve->describe() + ", with the generator (" +
                              curve->generator.x.get_str() + ", " + curve->generator.y.get_str() +
                              ") of order " + curve->order.get_str() + " and the cofactor " +
                              curve->cofactor.get_str();
  return witness;
}

std::vector<std::string> notesOn(const Witness &witness, const eval::OperationRun &run,
                                 const ir::Buffer &output) {
  std::vector<std::string> notes;
  if (!witness.curve.empty())
    notes.push_back("the curve is " + witness.curve);
  std::string given = witness.k != 0 ? "--bits " + std::to_string(witness.k) : "";
  for (const auto &[name, value] : witness.parameters)
    given += (given.empty() ? "" : ", ") + name + " = " + toHex(value);
  notes.push_back("with " + (given.empty() ? "no input" : given) + describeDraws(run.draws));
  if (run.end == eval::OperationRun::End::Result)
    for (const auto [field, value] : llvm::zip(output.fields, run.output))
      notes.push_back("it gives " + field.name + " = " +
                      (field.encoding == ir::Field::Encoding::Point ? toText(value.point)
                                                                    : toHex(value.number)));
  return notes;
}

} // namespace

const std::vector<curves::Curve> &tinyCurves() {
  static const std::vector<curves::Curve> all = [] {
    using enum curves::CurveForm;
    struct Row {
      curves::CurveForm form;
      /// p, or the polynomial.
      unsigned modulus;
      int a;
      int b;
      bool primeOrder;
    };
    static constexpr Row rows[] = {{Weierstrass, 7, 1, 1, true},    {Weierstrass, 11, -3, 1, true},
                                   {Weierstrass, 7, 0, 3, true},    {Weierstrass, 7, -3, 4, true},
                                   {Weierstrass, 11, -3, 5, true},  {Weierstrass, 13, 0, 4, true},
                                   {Weierstrass, 13, -3, 4, false}, {Weierstrass, 19, 0, 2, true},
                                   {Weierstrass, 23, 1, 1, true},   {Weierstrass, 43, 0, 3, true},
                                   {Weierstrass, 61, -3, 3, true},  {Weierstrass, 101, -3, 6, true},
                                   {Montgomery, 11, 5, 1, true},    {Montgomery, 19, 6, 1, true},
                                   {Montgomery, 19, 8, 1, false},   {Montgomery, 43, 5, 1, true},
                                   {Montgomery, 61, 8, 1, true},    {Edwards, 13, 1, 7, true},
                                   {Edwards, 19, 1, 8, true},       {Edwards, 43, 1, 5, true},
                                   {Binary, 0b1011, 1, 1, true},    {Binary, 0b100101, 0, 1, true},
                                   {Binary, 0b100101, 1, 1, false}};
    std::vector<curves::Curve> made;
    made.reserve(std::size(rows));
    for (const Row &row : rows) {
      const curves::Field field = row.form == Binary ? curves::Field::binary(row.modulus)
                                                     : curves::Field::prime(row.modulus);
      made.push_back(
          makeTinyCurve({row.form, field, field.integer(row.a), row.b}, row.primeOrder).value());
    }
    return made;
  }();
  return all;
}

WitnessSearch::Settings WitnessSearch::findSettings(bool large) {
  std::vector<std::optional<curves::Curve>> curves;
  if (curve_)
    curves.emplace_back(*curve_);
  else if (!ir::needsCurve(operation_))
    curves.emplace_back();
  else if (!large)
    curves.assign(tinyCurves().begin(), tinyCurves().end());
  else
    for (const char *name : largeCurves)
      curves.push_back(curves::findNamedCurve(name));

  Settings settings;
  const bool hasSize = ir::needsOperandSize(operation_);
  std::size_t admitted = 0;
  for (const unsigned bytes : operandSizes) {
    const std::size_t before = settings.size();
    for (const std::optional<curves::Curve> &curve : curves)
      try {
        if (!mayMeetRequirements(settings.emplace_back(operation_, hasSize ? bytes : 0, curve)))
          settings.pop_back();
      } catch (const Error &error) {
        refusal_ = error.messages().front().text;
      }
    admitted += settings.size() > before ? 1 : 0;
    if (!hasSize || admitted == smallSizeCount + (large ? largeSizeCount : 0))
      break;
  }
  return settings;
}

void WitnessSearch::judge(const eval::SizedOperation &sized, const eval::OperationInputs &inputs,
                          const eval::Luck &luck) {
  using End = eval::OperationRun::End;
  eval::OperationRun run = eval::runOperation(sized, inputs, luck);
  if (!run.meetsAssumptions)
    return;
  const auto refute = [&](ir::Property property, SourceRange where, const std::string &message,
                          const char *hint) {
    if (found_.contains(property))
      return;
    const Witness witness = witnessOf(sized, inputs, run);
    found_[property] = {
        witness, {where, message, hint, notesOn(witness, run, operation_.operation->output)}};
  };
  if (run.end == End::Unsafe) {
    const char *hint = "rule these inputs out with 'assumes', or with an earlier 'requires'";
    refute(ir::Property::Safe, run.where, run.what, hint);
    refute(ir::Property::Correct, run.where, "there is no result, since the run is not safe here",
           hint);
  } else if (run.end == End::CheckFailed) {
    refute(ir::Property::Correct, run.where, "this fails without a fault",
           "mend the code, or rule these inputs out with 'requires' or 'assumes'");
  } else if (run.falsePostcondition) {
    refute(ir::Property::Correct, *run.falsePostcondition, "the result does not meet this",
           "mend the code, or rule these inputs out with 'requires' or 'assumes'");
  }
  if (run.end == End::Result && samples_.size() < maxSamples)
    samples_.push_back(std::move(run.values));
}

void WitnessSearch::tryOnce(const eval::SizedOperation &sized, const Deadline &deadline) {
  constexpr unsigned attempts = 48;
  RandomStream stream(++trials_);
  const auto below = [&](unsigned bound) { return eval::numberBelow(bound, stream).get_ui(); };
  const bool edges = below(3) != 0;
  std::optional<eval::OperationInputs> inputs = eval::findOperationInputs(
      sized, {.seed = trials_, .edges = edges, .attempts = std::max(attempts / costOf(sized), 8U)},
      deadline);
  if (!inputs)
    return;
  foundInputs_ = true;
  eval::Luck luck{.seed = trials_};
  for (unsigned long count = edges ? below(2) * (1 + below(4)) : 0; count > 0; --count)
    luck.values.emplace_back(static_cast<int>(below(5)) - 2);
  judge(sized, *inputs, luck);
  // The code of a requirement also runs on inputs that do not meet it.
  if (edges && !inputs->empty() && below(2) == 0) {
    eval::OperationValue &changed = (*inputs)[below(inputs->size())];
    changed.number = std::min<mpz_class>(changed.number, below(3));
    judge(sized, *inputs, luck);
  }
}

void WitnessSearch::spend(const Settings &settings, unsigned effort,
                          const std::vector<ir::Property> &open, const Deadline &deadline) try {
  const auto isRefuted = [&](ir::Property property) { return found_.contains(property); };
  unsigned spent = 0;
  for (unsigned runs = 0; !settings.empty() && (spent < effort || runs < fewestRuns); ++runs) {
    if (!open.empty() && llvm::all_of(open, isRefuted))
      return;
    deadline.enforce();
    const eval::SizedOperation &sized = settings[runs % settings.size()];
    spent += costOf(sized);
    tryOnce(sized, deadline);
  }
} catch (const GaveUp &) {
  // What was found by then stands.
  ranOutOfTime_ = true;
}

void WitnessSearch::sample(const Deadline &deadline) {
  spend(findSettings(false), samplingEffort, {}, deadline);
  if (samples_.empty() && found_.empty())
    spend(findSettings(true), foundInputs_ ? refutingEffort / 4 : samplingEffort, {}, deadline);
}

void WitnessSearch::search(const std::vector<ir::Property> &open, const Deadline &deadline) {
  const auto isOpen = [&](ir::Property property) { return !found_.contains(property); };
  for (const bool large : {false, true})
    if (foundInputs_ && llvm::any_of(open, isOpen))
      spend(findSettings(large), refutingEffort, open, deadline);
}

Stuck WitnessSearch::explainLack() const {
  if (ranOutOfTime_)
    return {{},
            "the time ran out before an input was found that gives a result",
            "give it more time with --timeout"};
  if (foundInputs_)
    return {{},
            "no input was found for which it gives a result",
            "see whether a 'check' or a 'fail if' always fires, or a point is always at infinity"};
  if (trials_ == 0 && !refusal_.empty())
    return {{}, "no size and curve were found that it takes: " + refusal_, "mend that first"};
  return {{},
          "no input was found that meets 'requires' and 'assumes'",
          "see whether they contradict each other, or write each equation so that it can be solved "
          "for one input"};
}

} // namespace atomc::verify::operations
