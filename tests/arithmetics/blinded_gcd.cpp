// Under `--protect power`, a GCD never sees the element itself.
#include "arithmetic/barrett.h"
#include "arithmetic/power.h"
#include "support/number.h"
#include "tests/arithmetics/coded_runtime.h"
#include "tests/arithmetics/primes.h"

#include <gtest/gtest.h>

#include <set>
#include <utility>

namespace atomc::test {
namespace {

LayeredRuntime blindedRuntime(arithmetic::Arithmetic arithmetic, const mpz_class &modulus,
                              unsigned limbBits,
                              arithmetic::Forms forms = arithmetic::Forms::Fresh) {
  arithmetic.forms = forms;
  return {codedTarget(limbBits),
          {.modulusBits = bitLength(modulus),
           .optimize = target::Optimize::Size,
           .calls = {"coprime_part", "refresh"},
           .fixedModulus = modulus,
           .arithmetic = withKernelsInC(withPowerProtection(arithmetic, {}))},
          {"gcc", "-O0"}};
}

/// Where few numbers are units, the factor must still be one.
TEST(BlindedGcd, IsRightForEveryModulus) {
  const mpz_class smooth("3234846615");
  mpz_class powers;
  mpz_ui_pow_ui(powers.get_mpz_t(), 3, 70);
  const std::pair<arithmetic::Arithmetic, mpz_class> rings[] = {
      {arithmetic::redundantArithmetic({}), 3},
      {arithmetic::redundantArithmetic({}), powers * smooth},
      {arithmetic::freshBarrettArithmetic({}), smooth}};
  for (unsigned limbBits = 8; const auto &[arithmetic, n] : rings) {
    const LayeredRuntime runtime = blindedRuntime(arithmetic, n, limbBits);
    limbBits = 32;
    const LayeredRuntime::Memory stream{1, 2};
    for (unsigned value = 0; value < 100; ++value) {
      SCOPED_TRACE(testing::Message() << value << " modulo " << n);
      const mpz_class common = gcd(n, mpz_class(value));
      const LayeredRuntime::Memory a = runtime.fromNumber(value);
      runtime.call("refresh", a, stream);
      ASSERT_EQ(runtime.call("invert", a, a) != 0, common == 1);
      ASSERT_TRUE(common != 1 || runtime.toNumber(a) * value % n == 1);
      const LayeredRuntime::Memory bytes = LayeredRuntime::bytesOf(value, runtime.bytes);
      ASSERT_EQ(runtime.call("coprime_part", bytes, bytes) != 0, common == 1);
      ASSERT_EQ(bytes, LayeredRuntime::bytesOf(n / common, runtime.bytes));
    }
  }
}

/// How many values the lowest `invert` is given for eight forms of 1.
std::size_t operandsForOne(const mpz_class &modulus, arithmetic::Forms forms) {
  arithmetic::Arithmetic arithmetic = arithmetic::redundantArithmetic({});
  arithmetic.layers.emplace(arithmetic.layers.begin(), [](const arithmetic::LayerRequest &) {
    arithmetic::Function spy = arithmetic::interfaceOf("invert");
    spy.text = "#include \"limb.h\"\n" + spy.prototype + " { (void)r, (void)ctx; return a[0]; }\n";
    return arithmetic::Layer{.name = "spy", .functions = {{"invert", spy}}};
  });
  const LayeredRuntime runtime = blindedRuntime(arithmetic, modulus, 32, forms);
  const LayeredRuntime::Memory stream{1, 2};
  const LayeredRuntime::Memory one = runtime.fromNumber(1);
  std::set<std::uint64_t> seen;
  for (unsigned form = 0; form < 8; ++form) {
    runtime.call("refresh", one, stream);
    seen.insert(runtime.call("invert", runtime.element(), one));
  }
  return seen.size();
}

TEST(BlindedGcd, EqualResiduesGiveOtherOperands) {
  const mpz_class prime = standardPrime("p256");
  EXPECT_EQ(operandsForOne(prime, arithmetic::Forms::Fresh), 8U);
  EXPECT_EQ(operandsForOne(3 * prime, arithmetic::Forms::Fresh), 8U);
  EXPECT_EQ(operandsForOne(prime, arithmetic::Forms::Any), 1U);
}

} // namespace
} // namespace atomc::test
