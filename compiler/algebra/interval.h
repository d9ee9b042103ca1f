#pragma once

#include "algebra/integers.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace atomc::algebra {

/// The integers from `low` to `high`. Arithmetic takes intervals that are not empty, and gives one
/// that holds the result for every choice of members. Integer widths in generated code rest on it.
template <class Int> struct Interval {
  Int low = 0;
  Int high = 0;

  static Interval of(const Int &value) { return {value, value}; }
  static Interval ofBits(unsigned bits) { return {0, (Int(1) << bits) - 1}; }

  bool isEmpty() const { return low > high; }
  bool isSingle() const { return low == high; }
  bool isSigned() const { return low < 0; }
  bool contains(const Int &value) const { return low <= value && value <= high; }
  bool within(const Interval &other) const { return other.low <= low && high <= other.high; }
  /// The greatest absolute value.
  Int magnitude() const { return std::max<Int>(high, -low); }

  /// The fewest bits that hold them all: in two's complement if one is negative, else unsigned.
  unsigned bits() const { return naturalBits(std::max<Int>({high, ~low, 0})) + isSigned(); }
  /// The same as a machine width, which is 128 if there is none.
  unsigned storageBits() const { return std::bit_ceil(std::max(bits(), 8U)); }
  /// The bits that hold every member, and its negative, in two's complement.
  unsigned signedBits() const { return naturalBits(magnitude()) + 1; }
  /// The bits of the largest member, and at least 1.
  unsigned length() const { return naturalBits(std::max<Int>(high, 1)); }

  /// The smallest interval that holds both.
  friend Interval join(const Interval &a, const Interval &b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
  }
  /// The common members, of which there may be none.
  friend Interval meet(const Interval &a, const Interval &b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }

  /// For a function that is monotonic in each operand while the other is fixed. Moving one operand
  /// and then the other to its better end loses nothing, so both extremes lie at corners.
  template <class Function>
  static Interval atCorners(const Interval &a, const Interval &b, const Function &function) {
    const auto [least, most] =
        std::minmax<Int>({function(a.low, b.low), function(a.low, b.high), function(a.high, b.low),
                          function(a.high, b.high)});
    return {least, most};
  }

  friend Interval operator+(const Interval &a, const Interval &b) {
    return {a.low + b.low, a.high + b.high};
  }
  friend Interval operator-(const Interval &a, const Interval &b) {
    return {a.low - b.high, a.high - b.low};
  }
  friend Interval operator*(const Interval &a, const Interval &b) {
    return atCorners(a, b, std::multiplies<Int>());
  }

  /// Rounding down, by divisors that all have one sign. Among dividends with the same quotient the
  /// remainder is monotonic. Any other lies between 0 and the divisor, and does not exceed a
  /// dividend that is not negative.
  friend Interval operator%(const Interval &a, const Interval &b) {
    if (b.isSingle() && floorDivide(a.low, b.low) == floorDivide(a.high, b.low))
      return atCorners(a, b, floorModulo<Int>);
    if (b.isSigned())
      return {b.low + 1, 0};
    return {0, std::min<Int>(b.high - 1, a.isSigned() ? b.high : a.high)};
  }

  /// For any bitwise operator that keeps zeros: where all the higher bits of each operand equal its
  /// sign, so do those of the result.
  static Interval bitwise(const Interval &a, const Interval &b) {
    const Interval both = join(a, b);
    const Interval natural = ofBits(both.bits() - both.isSigned());
    return both.isSigned() ? Interval{~natural.high, natural.high} : natural;
  }
  /// Clearing bits of a number that is not negative leaves it between 0 and itself.
  friend Interval operator&(const Interval &a, const Interval &b) {
    if (a.isSigned() && b.isSigned())
      return bitwise(a, b);
    return {0, std::min(a.isSigned() ? b.high : a.high, b.isSigned() ? a.high : b.high)};
  }
};

} // namespace atomc::algebra
