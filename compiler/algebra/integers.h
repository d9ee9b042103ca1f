#pragma once

#include "support/number.h"

#include <algorithm>
#include <bit>
#include <cstdint>

/// What C++ and GMP leave open or spell differently, for code that is generic in its integers:
/// either `mpz_class`, or `Wide` with operands that fit 64 bits.
namespace atomc::algebra {

/// Holds the result of any one operation on 64-bit operands.
using Wide = __int128;

template <class Int> Int floorDivide(const Int &dividend, const Int &divisor) {
  const bool roundedUp = (dividend < 0) != (divisor < 0) && dividend % divisor != 0;
  return dividend / divisor - int{roundedUp};
}

/// Has the sign of the divisor.
template <class Int> Int floorModulo(const Int &dividend, const Int &divisor) {
  const Int rest = dividend % divisor;
  return rest != 0 && (rest < 0) != (divisor < 0) ? Int(rest + divisor) : rest;
}

/// The bits of a number that is not negative; 0 for zero.
inline unsigned naturalBits(const mpz_class &natural) {
  return bitLength(natural);
}
inline unsigned naturalBits(Wide natural) {
  const auto top = static_cast<std::uint64_t>(natural >> 64);
  return top != 0 ? 64 + std::bit_width(top) : std::bit_width(static_cast<std::uint64_t>(natural));
}

/// The count of a shift is not negative. A Wide that is shifted by more than 64 is not exact, but
/// it keeps its sign and does not fit 64 bits, just as the true result.
inline Wide shiftLeft(Wide value, Wide count) {
  return value << std::min<Wide>(count, 64);
}
inline mpz_class shiftLeft(const mpz_class &value, const mpz_class &count) {
  return value == 0 ? value : mpz_class(value << count.get_ui());
}
inline Wide shiftRight(Wide value, Wide count) {
  return value >> std::min<Wide>(count, 64);
}
inline mpz_class shiftRight(const mpz_class &value, const mpz_class &count) {
  return value >> (count > bitLength(value) ? bitLength(value) : count.get_ui());
}

} // namespace atomc::algebra
