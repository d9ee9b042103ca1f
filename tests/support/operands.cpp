#include "tests/support/operands.h"

namespace atomc::test {
namespace {

enum Style : unsigned { Ones, Zero, SingleBit, AllButOneBit, Random, StyleCount };

} // namespace

std::uint64_t Operands::limb(unsigned style) {
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - limbBits);
  const unsigned positions[] = {0, limbBits - 1, choose(limbBits)};
  const std::uint64_t bit = std::uint64_t{1} << positions[choose(3)];
  const std::uint64_t limbs[StyleCount] = {ones, 0, bit, ones ^ bit, engine() & ones};
  return limbs[style];
}

mpz_class Operands::number() {
  const Style usualStyles[] = {Ones, Ones, Ones, Zero, SingleBit, Random, Random};
  const unsigned usual = usualStyles[choose(std::size(usualStyles))];
  const unsigned limbs = (bits + limbBits - 1) / limbBits;
  const unsigned exceptionRates[] = {0, 1, 3, limbs};
  const unsigned exceptions = exceptionRates[choose(std::size(exceptionRates))];
  mpz_class value;
  for (unsigned i = 0; i < limbs; ++i)
    value = (value << limbBits) + limb(choose(limbs) < exceptions ? choose(StyleCount) : usual);
  return value % (mpz_class(1) << bits);
}

mpz_class Operands::modulus() {
  switch (choose(12)) {
  case 0:
    return 2 * choose(2) + 1;
  case 1:
  case 2: {
    const mpz_class full = number();
    return full >> choose(bits) | 1;
  }
  case 3:
  case 4:
    return number() | 1;
  default:
    return number() | 1 | mpz_class(1) << (bits - 1);
  }
}

mpz_class Operands::below(const mpz_class &bound) {
  switch (choose(8)) {
  case 0:
    return bound - 1;
  case 1:
    return bound - 1 - number() % bound;
  case 2:
    return (bound / 2 + choose(2)) % bound;
  case 3:
    // Not reduced, which would scramble the limbs.
    for (mpz_class value = number();; value >>= limbBits)
      if (value < bound)
        return value;
  default:
    return number() % bound;
  }
}

} // namespace atomc::test
