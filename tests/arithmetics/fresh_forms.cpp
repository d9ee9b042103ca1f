#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/search.h"
#include "arithmetic/barrett.h"
#include "arithmetic/binary_field.h"
#include "arithmetic/power.h"
#include "arithmetic/stride.h"
#include "curves/field.h"
#include "support/number.h"
#include "tests/arithmetics/coded_runtime.h"
#include "tests/arithmetics/primes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>

namespace atomc::test {
namespace {

using arithmetic::Forms;

/// An arithmetic under `--protect power`, beside the same operations on GMP.
class FreshRing {
public:
  FreshRing(const arithmetic::Arithmetic &arithmetic, const mpz_class &modulus, unsigned limbBits)
      : field_(arithmetic.name == "binary" ? curves::Field::binary(modulus)
                                           : curves::Field::prime(modulus)),
        runtime_(codedTarget(limbBits),
                 {.modulusBits = bitLength(modulus),
                  .optimize = target::Optimize::Size,
                  .calls = {"choose", "choose_among", "refresh"},
                  .fixedModulus = modulus,
                  .arithmetic = withKernelsInC(withPowerProtection(arithmetic, {}))},
                 {"gcc", "-O0"}) {}

  /// Long chains, so that a form which outgrows its bounds gives a wrong value.
  void checkValues() {
    std::array<mpz_class, 3> values{0, 1, number()};
    const std::size_t bytes = runtime_.layout.limbs * runtime_.layout.limbBits / 8;
    LayeredRuntime::Memory table(values.size() * bytes / 8 + 1);
    const auto at = [&](std::size_t entry) { return runtime_.wordOf(table) + entry * bytes; };
    for (std::size_t entry = 0; entry < values.size(); ++entry)
      runtime_.call("from_bytes", at(entry), runtime_.bytesOf(values[entry], runtime_.bytes));
    const LayeredRuntime::Memory r = runtime_.element();
    for (unsigned step = 0; step < 120 && !testing::Test::HasFailure(); ++step) {
      const std::size_t from = number().get_ui() % values.size();
      const std::size_t to = step % values.size();
      chooseAmong(r, at(0), values.size(), from);
      mpz_class value = values[from];
      ASSERT_EQ(runtime_.toNumber(r), value);
      runtime_.call("add", r, r, at(2));
      runtime_.call("mul", r, r, at(to));
      runtime_.call("sqr", r, r);
      value = field_.square(field_.multiply(field_.add(value, values[2]), values[to]));
      ASSERT_EQ(runtime_.toNumber(r), value);
      const bool takes = to == 2 && value != 0 && step % 2 == 0;
      runtime_.call("choose", at(to), r, codesFor(takes), stream_);
      values[to] = takes ? value : values[to];
    }
    runtime_.call("invert", r, at(2));
    EXPECT_EQ(field_.multiply(runtime_.toNumber(r), values[2]), 1);
    EXPECT_EQ(runtime_.call("equal", r, at(2)), 0U);
    chooseAmong(r, at(0), values.size(), 2);
    EXPECT_NE(runtime_.call("equal", r, at(2)), 0U);
  }

  /// The largest share of its bytes that a selected 0, 1 or other value has in common with the
  /// stored one, or that a product by a selected 1 has with the other factor.
  double sharedBytes() {
    constexpr unsigned trials = 40;
    double most = 0;
    for (const mpz_class &value : {mpz_class(0), mpz_class(1), number()}) {
      const LayeredRuntime::Memory stored = runtime_.fromNumber(value);
      const LayeredRuntime::Memory one = runtime_.fromNumber(1);
      const LayeredRuntime::Memory r = runtime_.element();
      double selected = 0;
      double multiplied = 0;
      for (unsigned trial = 0; trial < trials; ++trial) {
        runtime_.call("refresh", stored, stream_);
        chooseAmong(r, runtime_.wordOf(stored), 1, 0);
        selected += shareOf(r, stored);
        runtime_.call("refresh", one, stream_);
        runtime_.call("mul", r, stored, one);
        multiplied += shareOf(r, stored);
      }
      most = std::max({most, selected / trials, multiplied / trials});
    }
    return most;
  }

private:
  mpz_class number() { return random_.get_z_bits(field_.bits() - 1); }

  static LayeredRuntime::Memory codesFor(std::size_t chosen) {
    return {0x01010101U + (1U << 8 * chosen)};
  }

  void chooseAmong(const LayeredRuntime::Memory &r, std::uint64_t table, std::size_t count,
                   std::size_t chosen) {
    using Choose = void(const void *, std::uint64_t, std::size_t, const void *, const void *,
                        const void *, const void *);
    // Through the type that stands for any function.
    auto *const any = reinterpret_cast<void (*)()>(runtime_.function("choose_among"));
    reinterpret_cast<Choose *>(any)(r.data(), table, count, codesFor(chosen).data(), nullptr,
                                    stream_.data(), runtime_.context.data());
  }

  double shareOf(const LayeredRuntime::Memory &a, const LayeredRuntime::Memory &b) const {
    const unsigned bytes = runtime_.layout.limbs * runtime_.layout.limbBits / 8;
    unsigned same = 0;
    for (unsigned byte = 0; byte < bytes; ++byte)
      same += ((a[byte / 8] ^ b[byte / 8]) >> 8 * (byte % 8) & 0xff) == 0;
    return static_cast<double>(same) / bytes;
  }

  curves::Field field_;
  LayeredRuntime runtime_;
  LayeredRuntime::Memory stream_{0x243f6a8885a308d3, 0x13198a2e03707344};
  gmp_randclass random_{gmp_randinit_default};
};

void checkFresh(const arithmetic::Arithmetic &arithmetic, const mpz_class &modulus,
                unsigned limbBits, double mostShared = 0.15) {
  SCOPED_TRACE(testing::Message() << arithmetic.name << " with limbs of " << limbBits << " modulo "
                                  << modulus);
  EXPECT_TRUE(arithmetic.powerLeaks.empty());
  FreshRing ring(arithmetic, modulus, limbBits);
  ring.checkValues();
  EXPECT_LT(ring.sharedBytes(), mostShared);
}

mpz_class densePrime() {
  mpz_class prime("0xd1310ba698dfb5ac2ffd72dbd01adfb7b8e1afed");
  mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
  return prime;
}

TEST(FreshForms, Montgomery) {
  const mpz_class sparse = standardPrime("25519");
  checkFresh(arithmetic::redundantArithmetic(densePrime()), densePrime(), 8);
  checkFresh(arithmetic::redundantArithmetic(sparse), sparse, 32);
}

TEST(FreshForms, Barrett) {
  const mpz_class sparse = standardPrime("p256");
  checkFresh(arithmetic::freshBarrettArithmetic(densePrime()), densePrime(), 8);
  checkFresh(arithmetic::freshBarrettArithmetic(sparse), sparse, 32);
}

TEST(FreshForms, BinaryField) {
  const mpz_class polynomial = (mpz_class(1) << 163) + 0xc9;
  for (const unsigned limbBits : {8, 32})
    checkFresh(arithmetic::binaryArithmetic(polynomial, Forms::Fresh), polynomial, limbBits);
}

/// The top bytes of a coefficient are little more than its sign, so any two elements share some.
TEST(FreshForms, Amns) {
  const amns::System system = amns::findSystem(
      {.prime = densePrime(), .coefficientBits = 32, .headroom = amns::freshHeadroom});
  checkFresh(arithmeticOf(system, amns::Reduction::Montgomery, Forms::Fresh), system.prime, 8, 0.3);
  checkFresh(arithmeticOf(system, amns::Reduction::Barrett, Forms::Fresh), system.prime, 32, 0.3);
}

TEST(FreshForms, AnArithmeticWithoutThemIsCaught) {
  FreshRing oneForm(arithmetic::barrettArithmetic(), densePrime(), 32);
  oneForm.checkValues();
  EXPECT_EQ(oneForm.sharedBytes(), 1);
  FreshRing shortStride(arithmetic::redundantArithmetic({}), standardPrime("25519"), 32);
  EXPECT_GT(shortStride.sharedBytes(), 0.5);
}

/// A short multiple of this prime starts with the complement of what it has three limbs on.
TEST(FreshForms, AStrideHasNoCopiesOfItsFactor) {
  arithmetic::Arithmetic unused;
  const mpz_class prime = standardPrime("p256");
  const mpz_class stride = arithmetic::chooseStride(prime, unused).value();
  EXPECT_EQ(stride % prime, 0);
  const std::string distance = mpz_class(stride ^ stride >> 96).get_str(2);
  EXPECT_EQ(distance.find(std::string(17, '0')), std::string::npos);
  EXPECT_EQ(distance.find(std::string(17, '1')), std::string::npos);
}

TEST(FreshForms, WhatHasNoneSaysSo) {
  EXPECT_EQ(arithmetic::binaryArithmetic(0x25, Forms::Fresh).powerLeaks.size(), 1U);
  EXPECT_EQ(arithmetic::redundantArithmetic((mpz_class(1) << 1279) - 1).powerLeaks.size(), 1U);
  const amns::System sparse = amns::findSystem({.prime = standardPrime("25519")});
  EXPECT_EQ(arithmeticOf(sparse, amns::Reduction::Barrett, Forms::Fresh).powerLeaks.size(), 1U);
}

} // namespace
} // namespace atomc::test
