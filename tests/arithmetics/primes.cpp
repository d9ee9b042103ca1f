#include "tests/arithmetics/primes.h"

#include <map>

namespace atomc::test {
namespace {

mpz_class two(unsigned exponent) {
  return mpz_class(1) << exponent;
}

/// arctan(1 / x) * 2^bits, but for its last few bits.
mpz_class arccotangent(unsigned x, unsigned bits) {
  mpz_class sum;
  mpz_class power = two(bits) / x;
  for (int i = 0; power != 0; ++i, power /= x * x)
    sum += power / (i % 2 == 0 ? 2 * i + 1 : -2 * i - 1);
  return sum;
}

/// RFC 3526 defines its primes by the digits of pi, here from Machin's formula.
mpz_class modpPrime(unsigned bits, unsigned offset) {
  const unsigned precision = bits - 130 + 64;
  const mpz_class pi = (16 * arccotangent(5, precision) - 4 * arccotangent(239, precision)) >> 64;
  return two(bits) - two(bits - 64) - 1 + ((pi + offset) << 64);
}

} // namespace

mpz_class standardPrime(const std::string &name) {
  static const std::map<std::string, mpz_class> primes{
      {"p256", two(256) - two(224) + two(192) + two(96) - 1},
      {"secp256k1", two(256) - two(32) - 977},
      {"25519", two(255) - 19},
      {"p384", two(384) - two(128) - two(96) + two(32) - 1},
      {"p521", two(521) - 1},
      {"modp2048", modpPrime(2048, 124476)},
      {"modp3072", modpPrime(3072, 1690314)}};
  return primes.at(name);
}

} // namespace atomc::test
