#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <random>

namespace atomc::test {

/// Seeded operands that stress carry chains: numbers made of all-ones, zero and single-bit limbs,
/// values at the edges of their range, and random ones.
class Operands {
public:
  Operands(unsigned limbBits, unsigned bits, std::uint64_t seed)
      : limbBits(limbBits), bits(bits), engine(seed) {}

  /// Any number of up to `bits` bits.
  mpz_class number();
  /// An odd one: tiny, short or full.
  mpz_class modulus();
  mpz_class below(const mpz_class &bound);
  /// Uniform in 0..count-1.
  unsigned choose(unsigned count) { return engine() % count; }

private:
  std::uint64_t limb(unsigned style);

  unsigned limbBits;
  unsigned bits;
  std::mt19937_64 engine;
};

} // namespace atomc::test
