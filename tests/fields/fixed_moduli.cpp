// The kernels and the inverse for a modulus that is built in, on every target, against GMP.
#include "arithmetic/power_chain.h"
#include "support/number.h"
#include "targets/isa/sparse_modulus.h"
#include "tests/fields/field_build.h"
#include "tests/support/operands.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

using target::Kernel;

/// An odd number of up to `bits` bits with a few signed terms, of a bit or a word, wherever they
/// fall.
mpz_class randomSparseModulus(Operands &operands, unsigned bits) {
  const mpz_class top = mpz_class(1) << bits;
  mpz_class n = operands.choose(4) == 0 ? top / 2 : top;
  for (unsigned terms = operands.choose(4); terms > 0; --terms) {
    const mpz_class size = operands.choose(3) == 0 ? 1 + operands.choose(1U << 31) : 1;
    const unsigned position = operands.choose(bits);
    n += (operands.choose(2) == 0 ? size : mpz_class(-size))
         << (operands.choose(2) == 0 ? position : position / 32 * 32);
  }
  const long lowest[] = {-1, -1, 1, -19, 977, -0x12345677};
  return ((n + lowest[operands.choose(std::size(lowest))]) & (top - 1)) | top / 2 | 1;
}

void checkInverses(LoadedField &field, unsigned cases) {
  const mpz_class &n = field.build.modulus;
  Operands operands(8, field.build.bits(), 1);
  for (unsigned i = 0; i < cases; ++i) {
    const mpz_class a = i == 1 ? 0 : operands.below(n);
    const LoadedField::Result inverse =
        field.run(LoadedField::Invert, a, 0, static_cast<LoadedField::Place>((i + 1) % 2));
    EXPECT_EQ(inverse.mask, gcd(a, n) == 1) << toHex(a);
    EXPECT_TRUE(inverse.reduced);
    EXPECT_TRUE(!inverse.mask || a * inverse.value % n == 1 % n) << toHex(a);
  }
}

void checkFixedModulus(const FieldBuild &build, unsigned cases, unsigned inverses) {
  SCOPED_TRACE(build);
  LoadedField field(build);
  std::set<std::uint64_t> featureSets{0};
  if (build.target == "host" && !field.runtime.kernels.empty())
    featureSets.insert(field.library().function<std::uint64_t()>("rt_cpu_features")());
  for (const std::uint64_t features : featureSets)
    for (const Kernel kernel : {Kernel::Mul, Kernel::Sqr, Kernel::Add, Kernel::Sub, Kernel::Half})
      EXPECT_EQ(field.check(kernel, cases, features), "");
  checkInverses(field, inverses);
}

class FixedModuli : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!canRun(GetParam()))
      GTEST_SKIP() << "needs the simulator";
  }

  bool native() const { return GetParam() == "host"; }
  unsigned cases() const { return (native() ? 400 : 12) * (longTests() ? 5 : 1); }
};

TEST_P(FixedModuli, OfStandardCurvesMatchGmp) {
  for (const auto &[name, prime] : standardPrimes())
    checkFixedModulus({GetParam(), prime}, cases(), native() ? 8 : name == "P-256" ? 2 : 0);
}

TEST_P(FixedModuli, OfOtherShapesMatchGmp) {
  Operands operands(8, 8, 2);
  for (unsigned i = 0; i < (longTests() ? 80 : 4); ++i) {
    const unsigned size = 1 + operands.choose(640);
    const unsigned bits = operands.choose(2) == 0 ? size : (size + 63) / 64 * 64;
    checkFixedModulus({GetParam(), randomSparseModulus(operands, bits)}, cases(), native() ? 4 : 0);
  }
}

TEST_P(FixedModuli, ThatAreTinyMatchGmp) {
  // 561 passes Fermat's test to every base that is a unit.
  for (const unsigned long n : {1UL, 5UL, 561UL, 0xffffffff00000001UL})
    checkFixedModulus({GetParam(), n}, cases(), 12);
}

INSTANTIATE_TEST_SUITE_P(Targets, FixedModuli,
                         testing::Values("host", "avr", "cortex-m0", "cortex-m4"),
                         [](const auto &instance) { return identifierFor(instance.param); });

TEST(FixedModulus, IsPortableToEveryLimbSize) {
  for (unsigned turn = 0; const auto &[name, prime] : standardPrimes())
    for (const unsigned limbBits : {8, 16, 32, 64})
      if (++turn % 3 == 0 || longTests())
        checkFixedModulus(
            {.target = "portable",
             .modulus = prime,
             .flags = {turn % 2 == 0 ? "gcc" : ATOMC_CLANG, turn % 5 == 0 ? "-O2" : "-O0"},
             .limbBits = limbBits},
            100, 2);
}

TEST(FixedModulus, InvertsByAPowerOnlyIfPrime) {
  const auto usesPower = [](const mpz_class &n) {
    const ScratchFolder folder;
    return FieldBuild{"cortex-m4", n}.write(folder).definitions.find("Fermat") != std::string::npos;
  };
  EXPECT_TRUE(usesPower(standardPrimes()[0].second));
  // A strong pseudoprime to each prime base up to 37.
  EXPECT_FALSE(usesPower(mpz_class("318665857834031151167461")));

  if (!canRun("cortex-m4"))
    GTEST_SKIP() << "needs the simulator";
  Operands operands(8, 200, 3);
  for (unsigned i = 0; i < (longTests() ? 60 : 5); ++i) {
    mpz_class prime = operands.number() >> operands.choose(200) | 4;
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    LoadedField field({"cortex-m4", prime});
    SCOPED_TRACE(field.build);
    checkInverses(field, 6);
  }
}

/// The squarings and the products of the chain for an exponent, which it must reach.
std::pair<unsigned, unsigned> checkChain(const mpz_class &exponent) {
  const arithmetic::PowerChain chain(exponent);
  std::vector<mpz_class> powers(chain.places);
  powers[0] = 1;
  std::pair<unsigned, unsigned> counts;
  for (const auto &[to, from, squarings, factor] : chain.links) {
    if (squarings != 0)
      powers[to] = powers[from] << squarings;
    if (factor)
      powers[to] = powers[squarings != 0 ? to : from] + powers[*factor];
    counts = {counts.first + squarings, counts.second + (factor ? 1 : 0)};
  }
  EXPECT_EQ(powers[0], 1);
  EXPECT_EQ(powers[chain.result], exponent);
  return counts;
}

TEST(PowerChain, ReachesAnyExponent) {
  for (unsigned exponent = 1; exponent < 130; ++exponent)
    checkChain(exponent);
  Operands operands(8, 200, 4);
  for (unsigned i = 0; i < 40; ++i)
    checkChain(i % 2 == 0 ? mpz_class(operands.number() + 1) : randomSparseModulus(operands, 200));
}

TEST(PowerChain, IsShortForCurves) {
  const mpz_class one = 1;
  const mpz_class p256 = (one << 256) - (one << 224) + (one << 192) + (one << 96) - 1;
  const mpz_class order("0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
  EXPECT_EQ(checkChain(p256 - 2), std::pair(255U, 12U));
  EXPECT_EQ(checkChain((one << 255) - 21), std::pair(254U, 12U));
  EXPECT_EQ(checkChain(order - 2), std::pair(253U, 39U));
}

TEST(FixedModulus, PassesMemcheck) {
  for (const auto &[name, prime] : standardPrimes()) {
    if (!longTests() && name != "P-256" && name != "P-521")
      continue;
    // valgrind runs mulx and adx, but hides them from CPUID.
    LoadedField field({"host", prime});
    if (!field.runtime.kernels.empty()) {
      const auto features = field.library().function<std::uint64_t()>("rt_cpu_features")();
      const std::string macro = "-DATOMC_FEATURES=" + std::to_string(features);
      EXPECT_EQ(memcheckField({"host", prime, false, {"gcc", macro}}), "") << name;
    }
    const FieldBuild portable{
        "portable", prime, false, {name == "P-256" ? ATOMC_CLANG : "gcc", "-O2"}};
    EXPECT_EQ(memcheckField(portable), "") << portable;
  }
}

TEST(FieldKernels, AssembleUnderClang) {
  for (const std::string &name : chipNames) {
    const target::Target &chip = target::findTarget(name);
    for (const FieldBuild &build : {FieldBuild{name, standardPrimes()[2].second},
                                    FieldBuild{name, standardPrimes()[3].second},
                                    FieldBuild{name, standardPolynomials()[1].second, true}}) {
      const ScratchFolder folder;
      build.write(folder);
      const ProcessResult result = runProcess(
          {ATOMC_CLANG, "--target=" + chip.isa().triple, chip.microcontroller->compilerFlags[0],
           "-c", folder.path("kernels.S"), "-o", folder.path("kernels.o")});
      EXPECT_EQ(result.status, 0) << build << "\n" << result.errors;
    }
  }
}

TEST(SparseModulus, AddsUpToTheModulus) {
  Operands operands(8, 300, 4);
  for (unsigned i = 0; i < 400; ++i) {
    const unsigned wordBits = 8 << i % 4;
    const mpz_class n = operands.modulus(), radix = mpz_class(1) << wordBits;
    const target::SparseModulus sparse(n, wordBits, (300 + wordBits - 1) / wordBits,
                                       [](std::uint64_t size) { return size == 1 ? 1 : 3; });
    mpz_class sum = -mpz_class(sparse.low);
    for (const auto &[position, negative, magnitude] : sparse.words)
      sum += (negative ? -1 : 1) * mpz_class(magnitude) << position * wordBits;
    EXPECT_EQ(sum, n);
    EXPECT_EQ(mpz_class(sparse.low) * sparse.inverse % radix, 1);
  }
}

} // namespace
} // namespace atomc::test
