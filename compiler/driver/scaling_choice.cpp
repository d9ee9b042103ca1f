#include "driver/scaling_choice.h"

#include "eval/run.h"
#include "eval/valid_exponent.h"
#include "ir/requirements.h"
#include "ir/scaling.h"
#include "verify/verify.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace atomc::driver {
namespace {

/// A factor has 16 bits. In a smaller field than this, operands would also be equal by chance.
constexpr unsigned fewestScaledBits = 64;
constexpr unsigned sampledScalarBits = 32;
/// With long runs of either bit, at either end.
constexpr unsigned long sampledScalars[] = {0x9e3779b9, 0xffffffff, 0x80000000, 0xd1,
                                            0x5a0000,   0x3fff0001, 2,          1};

/// For each value of a run, a number that it shares with those that equal it or its negative. It is
/// 0 for a value that is zero or may be sparse.
using Pattern = std::vector<std::size_t>;

/// The values that a long random unit has gone into. Any other may have few bits set, since a base
/// such as 9 has.
std::vector<bool> findDense(const eval::Tape &tape) {
  std::vector<bool> dense(tape.nodes.size());
  for (const auto &[at, node] : llvm::enumerate(tape.nodes))
    dense[at] = node.isOperation() ? dense[node.left.node] || dense[node.right.node]
                                   : node.kind == eval::Node::Kind::Random && node.expr->value == 0;
  return dense;
}

/// Runs a schedule on one point of the curve that has nothing special about it.
class SampleRuns {
public:
  SampleRuns(const ir::Schedule &schedule, const curves::Curve &curve)
      : schedule_(ir::withoutViews(schedule)), flow_(schedule_), curve_(curve),
        base_(curve.multiply(random_.get_z_range(curve.order - 1) + 1, curve.generator)) {}

  /// Nothing if the run gives a wrong x.
  std::optional<Pattern> patternOf(unsigned k, const mpz_class &scalar) {
    const eval::Run run = eval::run(flow_, {k, scalar});
    if (run.end != eval::Run::End::Returned)
      return std::nullopt;
    const std::vector<mpz_class> values = eval::evaluate(run.tape, *this);
    const std::vector<eval::NodeId> &result = run.tape.results.back().point.coordinates;
    const curves::Field &field = curve_.field;
    const mpz_class scale =
        field.power(values[result.back()], ir::resultSystemOf(schedule_).xWeight);
    if (values[result.front()] != field.multiply(curve_.multiply(scalar, base_).x, scale))
      return std::nullopt;

    const std::vector<bool> dense = findDense(run.tape);
    std::map<mpz_class, std::size_t> numbers{{0, 0}};
    Pattern pattern(values.size());
    for (std::size_t at = 0; at < values.size(); ++at)
      if (dense[at])
        pattern[at] =
            numbers.emplace(std::min(values[at], field.negate(values[at])), numbers.size())
                .first->second;
    return pattern;
  }

  mpz_class leaf(const eval::Node &node, eval::NodeId) {
    if (node.kind == eval::Node::Kind::Literal)
      return curve_.field.integer(node.expr->value);
    if (node.kind == eval::Node::Kind::Base)
      return std::vector{base_.x, base_.y, curve_.a, curve_.b}.at(node.cell);
    return random_.get_z_range(curve_.field.size());
  }

  mpz_class apply(const eval::Node &node, eval::NodeId, const mpz_class &a,
                  const mpz_class &b) const {
    using Kind = eval::Node::Kind;
    const curves::Field &field = curve_.field;
    return node.isProduct()              ? field.multiply(a, b)
           : node.kind == Kind::Add      ? field.add(a, b)
           : node.kind == Kind::Subtract ? field.subtract(a, b)
           : node.kind == Kind::Negate   ? field.negate(a)
                                         : field.divide(a, 2);
  }

private:
  const ir::Schedule schedule_;
  const eval::Flow flow_;
  const curves::Curve &curve_;
  gmp_randclass random_{gmp_randinit_default};
  const curves::Point base_;
};

/// No factor changes a zero, such as the Z of a ladder that starts from the point at infinity.
bool hasOnePattern(const ir::Schedule &scaled, const curves::Curve &curve) {
  const unsigned k = ir::requiredLength(scaled).value_or(sampledScalarBits);
  SampleRuns runs(scaled, curve);
  std::set<Pattern> patterns;
  for (const unsigned long wish : sampledScalars) {
    const std::optional<mpz_class> scalar =
        eval::findValidExponent(scaled, k, wish % (mpz_class(1) << k));
    const auto pattern = scalar ? runs.patternOf(k, *scalar) : std::nullopt;
    if (!pattern)
      return false;
    patterns.insert(*pattern);
  }
  return patterns.size() == 1;
}

} // namespace

std::optional<unsigned> smallOrderBitsOf(const curves::Curve &curve, bool takesTwist) {
  std::vector counts{curve.pointCount()};
  if (takesTwist)
    counts.emplace_back(2 * curve.field.size() + 2 - curve.pointCount());
  unsigned bits = 0;
  for (const mpz_class &count : counts) {
    const unsigned twos = mpz_scan1(count.get_mpz_t(), 0);
    if (!curves::Field::prime(count >> twos).isField() || 4 * twos > curve.field.bits())
      return std::nullopt;
    bits = std::max(bits, twos);
  }
  // The code doubles by Montgomery's formula.
  return bits == 0 || curve.form == curves::CurveForm::Montgomery ? std::optional(bits)
                                                                  : std::nullopt;
}

bool allowsScaling(const ir::Schedule &schedule, const curves::Curve &curve,
                   double timeoutSeconds) {
  if (!schedule.points || curve.field.isBinary() || curve.field.bits() < fewestScaledBits ||
      ir::hasPublicExponent(schedule) || !ir::onlySelects(schedule))
    return false;
  if (curve.hasEvenOrder() && !ir::Shortening(schedule).isAllowed)
    return false;
  const ir::Schedule scaled = ir::withScaling(schedule);
  try {
    // The samples can only refuse. That the code is right rests on the proof, for all factors.
    return hasOnePattern(scaled, curve) &&
           verify::verifySchedule(scaled, {.timeoutSeconds = timeoutSeconds}).status() ==
               ExitStatus::Done;
  } catch (const GaveUp &) {
    return false;
  }
}

} // namespace atomc::driver
