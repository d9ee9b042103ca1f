#pragma once

#include "arithmetic/function.h"

#include <gmpxx.h>

#include <vector>

namespace atomc::arithmetic {

/// A short addition chain for one public exponent. Its powers lie in numbered places. Place 0 has
/// the base, and is never written.
struct PowerChain {
  /// to = from^(2^squarings) * factor. With squarings, `to` is not the factor's place, so it can
  /// hold the squares.
  struct Link {
    unsigned to = 0, from = 0, squarings = 0;
    std::optional<unsigned> factor;
  };

  /// For a positive exponent.
  explicit PowerChain(const mpz_class &exponent);

  std::vector<Link> links;
  unsigned places = 1;
  unsigned result = 0;
};

/// The runtime's `invert` for a prime p above 3: the chain for a^(p - 2).
Function inverseByPower(const mpz_class &prime);

} // namespace atomc::arithmetic
