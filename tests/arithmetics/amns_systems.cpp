#include "arithmetic/amns/parameter_file.h"
#include "arithmetic/amns/roots.h"
#include "arithmetic/amns/search.h"
#include "support/diagnostic.h"
#include "tests/arithmetics/primes.h"

#include <gtest/gtest.h>

#include <cctype>

namespace atomc::amns {
namespace {

TEST(Roots, AreThoseThatASearchFinds) {
  for (const int prime : {3, 5, 17, 19, 73, 97, 109})
    for (unsigned n = 1; n <= 18; ++n)
      for (const int value : {-3, -1, 1, 2, 4, 8, prime}) {
        std::vector<mpz_class> roots;
        Polynomial e(n + 1);
        e[0] = -value;
        e[n] = 1;
        for (int x = 1; x < prime; ++x)
          if (evaluate(e, x, prime) == 0)
            roots.emplace_back(x);
        EXPECT_EQ(rootsModulo(prime, n, value), roots) << value << ", " << n << ", " << prime;
      }
}

TEST(AmnsSearch, FindsTheSparseSystemOfAPseudoMersennePrime) {
  const System system = findSystem({.prime = test::standardPrime("25519")});
  EXPECT_EQ(system.ring.n, 5U);
  EXPECT_EQ(std::abs(system.ring.lambda), 19);
  EXPECT_EQ(std::ranges::count(system.zero, 0), 3);
}

TEST(AmnsSearch, ServesEverySmallPrime) {
  for (mpz_class prime = 3; prime < 60; mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t())) {
    const System system = findSystem({.prime = prime, .coefficientBits = 32, .randomized = true});
    EXPECT_EQ(evaluate(system.represent(prime - 1), system.gamma, prime), prime - 1);
  }
}

std::string refusalOf(const Parameters &parameters) {
  try {
    parseParameters(formatParameters(parameters), "file");
  } catch (const Error &error) {
    return error.what();
  }
  return "";
}

/// Each of these has the right checksum, so it is the mathematics that refuses it.
TEST(AmnsParameters, EachCheckCanFail) {
  const Parameters right = findSystem({.prime = test::standardPrime("secp256k1")});
  EXPECT_EQ(refusalOf(right), "");
  const auto expect = [&](const char *message, const std::function<void(Parameters &)> &spoil) {
    Parameters wrong = right;
    spoil(wrong);
    EXPECT_NE(refusalOf(wrong).find(message), std::string::npos) << refusalOf(wrong);
  };
  expect("not an odd prime", [](Parameters &wrong) { wrong.prime += 2; });
  expect("is not lambda", [](Parameters &wrong) { ++wrong.gamma; });
  expect("not zero at gamma", [](Parameters &wrong) { ++wrong.zero[1]; });
  expect("n coefficients", [](Parameters &wrong) { wrong.zero.pop_back(); });
  expect("no inverse", [](Parameters &wrong) {
    wrong.zero = wrong.ring.multiply(wrong.zero, wrong.ring.constant(2));
  });
  expect("could overflow", [](Parameters &wrong) { wrong.rho /= 4; });
  expect("could overflow", [](Parameters &wrong) { wrong.rho = mpz_class(1) << 61; });
  expect("out of range", [](Parameters &wrong) { wrong.coefficientBits = 32; });
}

TEST(AmnsParameters, AnyOneDigitChangedIsRefused) {
  const std::string text = formatParameters(findSystem({.prime = (mpz_class(1) << 89) - 1}));
  EXPECT_EQ(formatParameters(parseParameters(text, "file")), text);
  for (std::size_t at = 0; at < text.size(); ++at)
    for (char digit = '0'; digit <= '9' && std::isdigit(text[at]); ++digit) {
      std::string changed = text;
      changed[at] = digit;
      if (changed != text) {
        EXPECT_THROW(parseParameters(changed, "file"), Error) << changed;
      }
    }
}

} // namespace
} // namespace atomc::amns
