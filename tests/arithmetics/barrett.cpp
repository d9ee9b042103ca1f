#include "arithmetic/barrett.h"

#include "tests/arithmetics/ring_checks.h"

namespace atomc::test {
namespace {

void checkBarrett(const target::Target &target, unsigned bits) {
  SCOPED_TRACE(testing::Message() << target.name << ", limbs of " << target.limbBits);
  LayeredRuntime runtime(target,
                         {.modulusBits = bits, .arithmetic = arithmetic::barrettArithmetic()},
                         underUbsan("gcc", "-O1"));
  Operands operands(target.limbBits, bits, bits);
  for (unsigned trial = 0; trial < 150 && !testing::Test::HasFailure(); ++trial) {
    const mpz_class modulus = trial == 0 ? 1 : operands.modulus();
    runtime.setUp(modulus);
    for (unsigned pair = 0; pair < 4; ++pair)
      checkRing(runtime, modulus, operands.number(), operands.number());
  }
}

TEST(Barrett, MatchesGmp) {
  checkBarrett(target::findTarget("host"), 256);
  checkBarrett(portableTarget(8), 24);
  if (!runsLongTests())
    return;
  for (const unsigned bits : {8, 72, 704}) {
    checkBarrett(target::findTarget("host"), bits);
    for (const unsigned limbBits : {8, 16, 32, 64})
      checkBarrett(portableTarget(limbBits), bits);
  }
}

/// The last correction of the estimate is rare, and this meets it.
TEST(Barrett, MultipliesEveryPairOfBytes) {
  LayeredRuntime runtime(portableTarget(8),
                         {.modulusBits = 8, .arithmetic = arithmetic::barrettArithmetic()},
                         {"gcc", "-O1"});
  auto *const multiply = runtime.function("mul");
  for (std::uint64_t modulus = 129; modulus < 256; modulus += 2) {
    runtime.setUp(modulus);
    for (std::uint64_t a = 0; a < modulus; ++a)
      for (std::uint64_t b = 0; b <= a; ++b) {
        std::uint64_t r = 0;
        const auto at = [](std::uint64_t &word) { return reinterpret_cast<std::uintptr_t>(&word); };
        multiply(at(r), at(a), at(b), runtime.wordOf(runtime.context), 0, 0);
        ASSERT_TRUE(r == a * b % modulus) << a << " * " << b << " modulo " << modulus;
      }
  }
}

} // namespace
} // namespace atomc::test
