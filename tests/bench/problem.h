#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace atomc::bench {

using Bytes = std::vector<std::uint8_t>;

/// One exponentiation, the same in every run. The modulus and the exponent have exactly the given
/// lengths, and half of the exponent's bits are ones.
struct Problem {
  Problem(unsigned bits, unsigned exponentBits);
  explicit Problem(unsigned bits) : Problem(bits, bits) {}

  /// Big-endian, as long as the modulus.
  Bytes bytes(const mpz_class &number) const;
  Bytes exponentBytes() const;
  /// Throws unless the result is right.
  void check(const std::string &who, const mpz_class &result) const;

  unsigned bits;
  unsigned exponentBits;
  mpz_class modulus;
  mpz_class base;
  mpz_class exponent;
  mpz_class power;
};

mpz_class fromBytes(const Bytes &bytes);

/// An implementation, set up for one problem.
struct Contender {
  std::string name;
  std::function<void()> exponentiate;
  std::function<mpz_class()> result;
};

} // namespace atomc::bench
