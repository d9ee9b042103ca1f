#include "tests/bench/problem.h"

#include "support/number.h"

#include <stdexcept>

namespace atomc::bench {

Problem::Problem(unsigned bits, unsigned exponentBits) : bits(bits), exponentBits(exponentBits) {
  gmp_randclass random(gmp_randinit_mt);
  random.seed(bits);
  modulus = random.get_z_bits(bits) | mpz_class(1) << (bits - 1) | 1;
  base = random.get_z_range(modulus);
  do
    exponent = random.get_z_bits(exponentBits) | mpz_class(1) << (exponentBits - 1);
  while (mpz_popcount(exponent.get_mpz_t()) != exponentBits / 2);
  mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
}

Bytes Problem::bytes(const mpz_class &number) const {
  Bytes out((bits + 7) / 8);
  mpz_export(out.data() + out.size() - (bitLength(number) + 7) / 8, nullptr, 1, 1, 0, 0,
             number.get_mpz_t());
  return out;
}

Bytes Problem::exponentBytes() const {
  const Bytes padded = bytes(exponent);
  return {padded.end() - (exponentBits + 7) / 8, padded.end()};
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
