#include "tests/bench/problem.h"

#include "support/number.h"

#include <stdexcept>

namespace atomc::bench {

Problem::Problem(unsigned bits) : bits(bits) {
  gmp_randclass random(gmp_randinit_mt);
  random.seed(bits);
  const mpz_class top = mpz_class(1) << (bits - 1);
  modulus = random.get_z_bits(bits) | top | 1;
  base = random.get_z_range(modulus);
  do
    exponent = random.get_z_bits(bits) | top;
  while (mpz_popcount(exponent.get_mpz_t()) != bits / 2);
  mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
}

Bytes Problem::bytes(const mpz_class &number) const {
  Bytes out((bits + 7) / 8);
  mpz_export(out.data() + out.size() - (bitLength(number) + 7) / 8, nullptr, 1, 1, 0, 0,
             number.get_mpz_t());
  return out;
}

void Problem::check(const std::string &who, const mpz_class &result) const {
  if (result != power)
    throw std::runtime_error(who + " gives a wrong result at " + std::to_string(bits) + " bits");
}

mpz_class fromBytes(const Bytes &bytes) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
  return number;
}

} // namespace atomc::bench
