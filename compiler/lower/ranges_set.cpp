#include "lower/ranges_set.h"

#include "ir/integer_ops.h"

#include <algorithm>
#include <cassert>

namespace atomc::lower::ranges {

IntegerSet::IntegerSet(const Bounds &bounds)
    : low_(static_cast<std::int64_t>(std::clamp<Wide>(bounds.low, smallest, largest))),
      high_(static_cast<std::int64_t>(std::clamp<Wide>(bounds.high, smallest, largest))),
      members_(0) {
  assert(!bounds.isEmpty());
  if (Wide(high_) - low_ < smallSpan)
    members_ = ~0ULL >> (smallSpan - 1 - (high_ - low_));
}

void IntegerSet::join(const IntegerSet &other) {
  const std::int64_t low = std::min(low_, other.low_);
  high_ = std::max(high_, other.high_);
  members_ = Wide(high_) - low < smallSpan
                 ? members_ << (low_ - low) | other.members_ << (other.low_ - low)
                 : 0;
  low_ = low;
}

std::optional<IntegerSet> IntegerSet::within(const Bounds &limits) const {
  if (bounds().within(limits))
    return *this;
  const Bounds common = meet(bounds(), limits);
  if (common.isEmpty())
    return std::nullopt;
  IntegerSet part(common);
  if (!isSmall())
    return part;
  const std::uint64_t members = part.members_ & members_ >> (part.low_ - low_);
  if (members == 0)
    return std::nullopt;
  part.high_ = part.low_ + (smallSpan - 1 - std::countl_zero(members));
  part.low_ += std::countr_zero(members);
  part.members_ = members >> std::countr_zero(members);
  return part;
}

void joinInto(std::optional<IntegerSet> &all, const IntegerSet &more) {
  if (all)
    all->join(more);
  else
    all = more;
}

// Either every pair of members is tried, or the sets are taken for their intervals, which hold
// them. The operands fit 64 bits, so a Wide tells whether a result does.
Results applyToSets(ir::Op op, IntegerSet left, IntegerSet right) {
  // Most operands are single, so this case decides the speed.
  if (left.isSingle() && right.isSingle() && (right.low() > 0 || !ir::canFault(op)))
    if (const Wide result = ir::applyBinary<Wide>(op, left.low(), right.low()); fits(result))
      return {IntegerSet(static_cast<std::int64_t>(result))};
  // With so few values on one side, as a bit or a phase has, there are at most 256 pairs.
  constexpr int fewValues = 4;
  if (op == ir::Op::And || op == ir::Op::Or)
    for (IntegerSet *side : {&left, &right})
      *side = IntegerSet({!side->mayBeFalse(), side->mayBeTrue()});
  if ((op == ir::Op::Equal || op == ir::Op::NotEqual) && !left.within(right.bounds()))
    return {IntegerSet(op == ir::Op::NotEqual)};

  std::optional<IntegerSet> all;
  bool overflows = false;
  const auto add = [&](const Bounds &results) {
    joinInto(all, IntegerSet(results));
    overflows |= !results.within({smallest, largest});
  };
  ir::forEachFaultlessPart(op, right.bounds(), [&](const Bounds &faultless) {
    // The faultless part shares an end with the set, so it holds a member.
    const IntegerSet part = right.within(faultless).value();
    if (!left.isSmall() || !part.isSmall() ||
        !(left.hasAtMost(fewValues) || part.hasAtMost(fewValues)))
      return add(ir::applyToIntervals(op, left.bounds(), part.bounds()));
    left.forEach([&](std::int64_t x) {
      part.forEach([&](std::int64_t y) { add(Bounds::of(ir::applyBinary<Wide>(op, x, y))); });
    });
  });
  return {all.value_or(IntegerSet(0)), overflows};
}

} // namespace atomc::lower::ranges
