#include "lower/ranges_set.h"

#include <algorithm>
#include <stdexcept>

namespace atomc::lower::ranges {

using ir::Op;

Wide floorDivide(Wide dividend, Wide divisor) {
  const Wide quotient = dividend / divisor;
  return quotient - (quotient * divisor != dividend && (dividend < 0) != (divisor < 0));
}

IntegerSet::IntegerSet(std::int64_t low, std::int64_t high)
    : low_(low), high_(high), members_(Wide(high) - low < 64 ? ~0ULL >> (63 - (high - low)) : 0) {}

bool IntegerSet::contains(std::int64_t value) const {
  return value >= low_ && value <= high_ && (!isSmall() || ((members_ >> (value - low_)) & 1));
}

void IntegerSet::join(const IntegerSet &other) {
  const std::int64_t low = std::min(low_, other.low_);
  high_ = std::max(high_, other.high_);
  members_ =
      Wide(high_) - low < 64 ? members_ << (low_ - low) | other.members_ << (other.low_ - low) : 0;
  low_ = low;
}

std::optional<IntegerSet> IntegerSet::within(std::int64_t low, std::int64_t high) const {
  low = std::max(low, low_);
  high = std::min(high, high_);
  if (low > high)
    return std::nullopt;
  IntegerSet part(low, high);
  if (!isSmall())
    return part;
  const std::uint64_t members = part.members_ & members_ >> (low - low_);
  if (members == 0)
    return std::nullopt;
  part.low_ = low + std::countr_zero(members);
  part.high_ = low + (63 - std::countl_zero(members));
  part.members_ = members >> std::countr_zero(members);
  return part;
}

namespace {

/// As ir::applyBinary, in machine words. A shift that is far too large stays too large.
Wide applyToValues(Op op, Wide left, Wide right) {
  switch (op) {
  case Op::Add:
    return left + right;
  case Op::Subtract:
    return left - right;
  case Op::Multiply:
    return left * right;
  case Op::Divide:
    return floorDivide(left, right);
  case Op::Modulo:
    return left - floorDivide(left, right) * right;
  case Op::ShiftLeft:
    return left << std::min<Wide>(right, 64);
  case Op::ShiftRight:
    return left >> std::min<Wide>(right, 64);
  case Op::BitAnd:
    return left & right;
  case Op::BitOr:
    return left | right;
  case Op::BitXor:
    return left ^ right;
  case Op::Equal:
    return left == right;
  case Op::NotEqual:
    return left != right;
  case Op::Less:
    return left < right;
  case Op::LessEqual:
    return left <= right;
  case Op::Greater:
    return left > right;
  case Op::GreaterEqual:
    return left >= right;
  case Op::And:
    return left != 0 && right != 0;
  case Op::Or:
    return left != 0 || right != 0;
  default:
    throw std::logic_error("not a binary integer operator");
  }
}

std::int64_t clamp(Wide value) {
  return static_cast<std::int64_t>(std::clamp<Wide>(value, smallest, largest));
}

/// Gathers the results of an operation, piece by piece.
class Collector {
public:
  void add(Wide low, Wide high) {
    const IntegerSet piece(clamp(low), clamp(high));
    if (empty_)
      results_.set = piece;
    else
      results_.set.join(piece);
    results_.overflows |= !fits(low) || !fits(high);
    empty_ = false;
  }

  void addTruth(bool mayBeFalse, bool mayBeTrue) { add(!mayBeFalse, mayBeTrue); }
  Results results() const { return results_; }

private:
  Results results_;
  bool empty_ = true;
};

/// For an operator that is monotonic in each operand while the other is fixed.
void addCorners(Op op, const IntegerSet &left, const IntegerSet &right, Collector &out) {
  const auto [low, high] = std::minmax(
      {applyToValues(op, left.low(), right.low()), applyToValues(op, left.low(), right.high()),
       applyToValues(op, left.high(), right.low()), applyToValues(op, left.high(), right.high())});
  out.add(low, high);
}

/// The divisors all have one sign.
void addRemainders(const IntegerSet &left, const IntegerSet &right, Collector &out) {
  if (right.isSingle() &&
      floorDivide(left.low(), right.low()) == floorDivide(left.high(), right.low()))
    addCorners(Op::Modulo, left, right, out);
  else if (right.low() < 0)
    out.add(right.low() + 1, 0);
  else
    out.add(0, left.low() >= 0 ? std::min(left.high(), right.high() - 1) : right.high() - 1);
}

void addBitwise(Op op, const IntegerSet &left, const IntegerSet &right, Collector &out) {
  const std::int64_t low = std::min(left.low(), right.low());
  const std::int64_t high = std::max(left.high(), right.high());
  // Both operands lie in [-bound, bound), and so does the result.
  const Wide bound = Wide(1) << std::bit_width<std::uint64_t>(std::max(high, ~low));
  if (op == Op::BitAnd && (left.low() >= 0 || right.low() >= 0))
    out.add(0, std::min(left.low() >= 0 ? left.high() : largest,
                        right.low() >= 0 ? right.high() : largest));
  else
    out.add(low >= 0 ? 0 : -bound, bound - 1);
}

/// The right operands all have one sign, if the operator divides.
void addBounds(Op op, const IntegerSet &left, const IntegerSet &right, Collector &out) {
  switch (op) {
  case Op::Modulo:
    return addRemainders(left, right, out);
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor:
    return addBitwise(op, left, right, out);
  case Op::Equal:
  case Op::NotEqual: {
    const bool mayMatch = left.within(right.low(), right.high()).has_value();
    return out.addTruth(op == Op::Equal || mayMatch, op == Op::NotEqual || mayMatch);
  }
  case Op::And:
    return out.addTruth(left.mayBeFalse() || right.mayBeFalse(),
                        left.mayBeTrue() && right.mayBeTrue());
  case Op::Or:
    return out.addTruth(left.mayBeFalse() && right.mayBeFalse(),
                        left.mayBeTrue() || right.mayBeTrue());
  default:
    return addCorners(op, left, right, out);
  }
}

void addResults(Op op, const IntegerSet &left, const std::optional<IntegerSet> &right,
                Collector &out) {
  if (!right)
    return;
  const bool fewPairs =
      left.isSmall() && right->isSmall() && (left.hasAtMost(4) || right->hasAtMost(4));
  if (!fewPairs)
    return addBounds(op, left, *right, out);
  left.forEach([&](std::int64_t x) {
    right->forEach([&](std::int64_t y) {
      const Wide result = applyToValues(op, x, y);
      out.add(result, result);
    });
  });
}

} // namespace

Results applyToSets(Op op, const IntegerSet &left, const IntegerSet &right) {
  Collector out;
  if (op == Op::Divide || op == Op::Modulo) {
    addResults(op, left, right.within(smallest, -1), out);
    addResults(op, left, right.within(1, largest), out);
  } else if (op == Op::ShiftLeft || op == Op::ShiftRight) {
    addResults(op, left, right.within(0, largest), out);
  } else {
    addResults(op, left, right, out);
  }
  return out.results();
}

} // namespace atomc::lower::ranges
