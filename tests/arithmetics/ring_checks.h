#pragma once

#include "tests/arithmetics/layered_runtime.h"
#include "tests/support/operands.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace atomc::test {

inline bool runsLongTests() {
  const char *value = std::getenv("ATOMC_LONG_TESTS");
  return value && *value;
}

/// Undefined behaviour ends the test program.
inline std::vector<std::string> underUbsan(const std::string &compiler, const std::string &level) {
  return {compiler, level, "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"};
}

inline mpz_class residueOf(mpz_class number, const mpz_class &modulus) {
  mpz_mod(number.get_mpz_t(), number.get_mpz_t(), modulus.get_mpz_t());
  return number;
}

/// Compares each function of arith.h with GMP, on two numbers that need not be reduced.
inline void checkRing(const LayeredRuntime &runtime, const mpz_class &modulus, const mpz_class &x,
                      const mpz_class &y) {
  SCOPED_TRACE(testing::Message() << x << " and " << y << " modulo " << modulus);
  const auto a = runtime.fromNumber(x);
  const auto b = runtime.fromNumber(y);
  auto r = runtime.element();
  const auto expect = [&](const mpz_class &value, const char *name, const auto &...arguments) {
    r = a;
    runtime.call(name, r, arguments...);
    EXPECT_EQ(runtime.toNumber(r), residueOf(value, modulus)) << name;
  };
  expect(x * y, "mul", r, b);
  expect(x * y, "mul", b, r);
  expect(x * x, "sqr", r);
  expect(x + y, "add", r, b);
  expect(y - x, "sub", b, r);
  expect(-x, "negate", r);
  expect(x * ((modulus + 1) / 2), "half", r);
  expect(201, "from_limb", 201);
  const mpz_class longer = x * x * y + 77;
  expect(longer, "from_integer", runtime.bytesOf(longer, 3 * runtime.bytes + 1),
         3 * runtime.bytes + 1);

  EXPECT_EQ(runtime.call("equal", a, b) != 0, residueOf(x - y, modulus) == 0);
  runtime.call("add", r, a, b);
  runtime.call("sub", r, r, b);
  EXPECT_NE(runtime.call("equal", r, a), 0U);

  const bool unit = gcd(x, modulus) == 1;
  EXPECT_EQ(runtime.call("invert", r, a) != 0, unit);
  EXPECT_TRUE(!unit || residueOf(runtime.toNumber(r) * x - 1, modulus) == 0);
}

} // namespace atomc::test
