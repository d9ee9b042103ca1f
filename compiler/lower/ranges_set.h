#pragma once

#include "ir/schedule.h"
#include "lower/bounds.h"

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>

namespace atomc::lower::ranges {

constexpr std::int64_t smallest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

constexpr bool fits(Wide value) {
  return value >= smallest && value <= largest;
}

/// A non-empty set of 64-bit integers: an interval, which can have holes while it is small.
class IntegerSet {
public:
  IntegerSet() : IntegerSet(0) {}
  explicit IntegerSet(std::int64_t value) : low_(value), high_(value), members_(1) {}
  /// An end that does not fit 64 bits becomes the nearest value that does.
  explicit IntegerSet(const Bounds &bounds);

  std::int64_t low() const { return low_; }
  std::int64_t high() const { return high_; }
  Bounds bounds() const { return {low_, high_}; }
  bool isSingle() const { return low_ == high_; }
  bool isSmall() const { return members_ != 0; }
  bool hasAtMost(int count) const { return isSmall() && std::popcount(members_) <= count; }
  bool touchesLimit() const { return low_ == smallest || high_ == largest; }
  bool contains(std::int64_t value) const {
    return value >= low_ && value <= high_ && (!isSmall() || ((members_ >> (value - low_)) & 1));
  }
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
  /// The members within the bounds, if there are any.
  std::optional<IntegerSet> within(const Bounds &limits) const;

  auto operator<=>(const IntegerSet &) const = default;

private:
  /// A set is small while its ends are closer than the bits of `members_`.
  static constexpr int smallSpan = 64;

  std::int64_t low_;
  std::int64_t high_;
  /// Bit i stands for low_ + i. Both ends are members. Zero in a wide set, which has no holes.
  std::uint64_t members_;
};

/// Adds to a set that may still be empty.
void joinInto(std::optional<IntegerSet> &all, const IntegerSet &more);

/// The results of an operation that fit 64 bits, and whether others may not.
struct Results {
  IntegerSet set;
  bool overflows = false;
};

/// Applies a binary integer operator to every pair of operands that does not fault. Gives 0 if all
/// do.
Results applyToSets(ir::Op op, IntegerSet left, IntegerSet right);

} // namespace atomc::lower::ranges
