#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace atomc::bench {

using Bytes = std::vector<std::uint8_t>;

/// One exponentiation, the same in every run. The modulus and the exponent have exactly `bits`
/// bits, and half of the exponent's are ones.
struct Problem {
  explicit Problem(unsigned bits);

  /// Big-endian, as long as the modulus.
  Bytes bytes(const mpz_class &number) const;
  /// Throws unless the result is right.
  void check(const std::string &who, const mpz_class &result) const;

  unsigned bits;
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
