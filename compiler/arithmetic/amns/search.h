#pragma once

#include "arithmetic/amns/system.h"

namespace atomc::amns {

/// What a system is sought for.
struct Requirements {
  mpz_class prime;
  unsigned coefficientBits = 64;
  bool barrett = true;
  /// For masked products: lambda = 2, and both reductions.
  bool randomized = false;
  /// As in System; for masked products if `randomized`.
  unsigned headroom = 1;
  /// What the user has fixed.
  std::optional<unsigned> n;
  std::optional<int> lambda;
  std::optional<mpz_class> gamma;
};

/// 64, or 128 for a prime so large that the lattice would take long to reduce.
unsigned usualCoefficientBits(const mpz_class &prime);

/// The system with the fewest coefficients, and then the fewest word products. Throws an Error that
/// says why if there is none.
System findSystem(const Requirements &requirements);

} // namespace atomc::amns
