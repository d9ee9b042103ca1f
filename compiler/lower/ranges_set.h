#pragma once

#include "ir/schedule.h"

#include <bit>
#include <cstdint>
#include <limits>

namespace atomc::lower::ranges {

/// Holds the result of any one operation on 64-bit operands.
using Wide = __int128;

constexpr std::int64_t smallest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

constexpr bool fits(Wide value) {
  return value >= smallest && value <= largest;
}

Wide floorDivide(Wide dividend, Wide divisor);

/// A non-empty set of integers. It can have holes only while its ends are less than 64 apart.
class IntegerSet {
public:
  IntegerSet() : IntegerSet(0) {}
  explicit IntegerSet(std::int64_t value) : low_(value), high_(value), members_(1) {}
  IntegerSet(std::int64_t low, std::int64_t high);

  std::int64_t low() const { return low_; }
  std::int64_t high() const { return high_; }
  bool isSingle() const { return low_ == high_; }
  bool isSmall() const { return members_ != 0; }
  bool hasAtMost(int count) const { return isSmall() && std::popcount(members_) <= count; }
  bool touchesLimit() const { return low_ == smallest || high_ == largest; }
  bool contains(std::int64_t value) const;
  bool mayBeTrue() const { return low_ != 0 || high_ != 0; }
  bool mayBeFalse() const { return contains(0); }

  /// Visits the members in order.
  template <class Visit> void forEach(const Visit &visit) const {
    for (std::uint64_t rest = members_; rest != 0; rest &= rest - 1)
      visit(low_ + std::countr_zero(rest));
    if (!isSmall())
      for (Wide value = low_; value <= high_; ++value)
        visit(static_cast<std::int64_t>(value));
  }

  void join(const IntegerSet &other);
  /// The members in [low, high], if there are any.
  std::optional<IntegerSet> within(std::int64_t low, std::int64_t high) const;

  auto operator<=>(const IntegerSet &) const = default;

private:
  std::int64_t low_;
  std::int64_t high_;
  /// Bit i stands for low_ + i. Zero in a wide set, which has no holes.
  std::uint64_t members_;
};

/// The results of an operation that fit 64 bits, and whether others may not.
struct Results {
  IntegerSet set;
  bool overflows = false;
};

/// Applies a binary integer operator to every pair of operands that does not fault. Gives 0 if all
/// do.
Results applyToSets(ir::Op op, const IntegerSet &left, const IntegerSet &right);

} // namespace atomc::lower::ranges
