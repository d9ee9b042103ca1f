// GF(2^m) on every target, against a reference that goes a bit at a time.
#include "arithmetic/binary_field.h"
#include "support/number.h"
#include "tests/fields/field_build.h"
#include "tests/support/operands.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

mpz_class bitwiseProduct(mpz_class a, mpz_class b, const mpz_class &polynomial) {
  mpz_class product;
  for (; b != 0; b >>= 1) {
    if (b % 2 != 0)
      product ^= a;
    a <<= 1;
    if (bitLength(a) == bitLength(polynomial))
      a ^= polynomial;
  }
  return product;
}

/// The inverse is checked only if the polynomial is irreducible; the rest holds for any.
void checkBinaryField(FieldBuild build, unsigned cases, bool irreducible = true) {
  build.binary = true;
  SCOPED_TRACE(build);
  LoadedField field(build);
  const mpz_class &f = build.modulus;
  const mpz_class all = (mpz_class(1) << build.bits()) - 1;
  // The bytes may have bits above the degree, which are dropped.
  Operands operands(8, (build.bits() + 7) / 8 * 8, build.bits());
  std::map<std::pair<int, int>, std::string> traces;
  const auto run = [&](LoadedField::Operation operation, const mpz_class &a, const mpz_class &b) {
    const auto place = static_cast<LoadedField::Place>(operands.choose(3));
    LoadedField::Result result =
        field.run(operation, a, b, place, {.interruptEvery = 7, .digest = true});
    EXPECT_TRUE(result.reduced) << "operation " << operation;
    const std::string trace = result.outcome.instructionDigest + result.outcome.dataDigest;
    EXPECT_EQ(traces.emplace(std::pair(operation, place), trace).first->second, trace);
    return result;
  };
  for (unsigned i = 0; i < cases && !testing::Test::HasFailure(); ++i) {
    const mpz_class x = i == 0 ? all : operands.number(), y = i == 0 ? all : operands.number();
    const mpz_class a = x & all, b = y & all;
    SCOPED_TRACE(toHex(x) + " and " + toHex(y));
    EXPECT_EQ(run(LoadedField::Mul, x, y).value, bitwiseProduct(a, b, f));
    EXPECT_EQ(run(LoadedField::Sqr, x, y).value, bitwiseProduct(a, a, f));
    if (i % 8 != 1)
      continue;
    EXPECT_EQ(run(LoadedField::Add, x, y).value, a ^ b);
    EXPECT_EQ(run(LoadedField::Sub, x, y).value, a ^ b);
    EXPECT_EQ(run(LoadedField::Negate, x, y).value, a);
    EXPECT_EQ(run(LoadedField::Integer, x, y).value, x % 2);
    EXPECT_EQ(run(LoadedField::Equal, x, y).mask, a == b);
    EXPECT_TRUE(run(LoadedField::Equal, x, a).mask);
  }
  if (!irreducible)
    return;
  for (const mpz_class &a : {mpz_class(0), mpz_class((operands.number() & all) | 2)}) {
    const LoadedField::Result inverse = run(LoadedField::Invert, a, 0);
    EXPECT_EQ(inverse.mask, a != 0);
    EXPECT_EQ(bitwiseProduct(a, inverse.value, f), a != 0 ? 1 : 0);
  }
}

/// Tiny, filling whole limbs, and with the middle terms as high as they go.
std::vector<mpz_class> oddPolynomials() {
  return {powersOfTwo({2, 1}, 1), powersOfTwo({7, 6}, 1), powersOfTwo({64, 63, 61, 60}, 1),
          powersOfTwo({127, 126}, 1)};
}

/// A trinomial or a pentanomial, which need not be irreducible.
mpz_class randomPolynomial(Operands &operands, unsigned degree) {
  mpz_class f = powersOfTwo({static_cast<int>(degree)}, 1);
  for (unsigned terms = 1 + 2 * operands.choose(2); terms > 0; --terms)
    f |= mpz_class(1) << (operands.choose(2) == 0
                              ? operands.choose(degree)
                              : degree - 1 - operands.choose(std::min(degree, 9U)));
  return f;
}

class BinaryFields : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!canRun(GetParam()))
      GTEST_SKIP() << "needs the simulator";
  }

  unsigned cases() const { return GetParam() == "host" ? 200 : 10; }
};

TEST_P(BinaryFields, MatchTheReference) {
  for (const auto &[name, polynomial] : standardPolynomials())
    if (longTests() || name == "B-163" || name == "B-283")
      checkBinaryField({GetParam(), polynomial}, cases(), longTests() || name == "B-163");
  for (const mpz_class &polynomial : oddPolynomials())
    checkBinaryField({GetParam(), polynomial}, cases());
}

TEST_P(BinaryFields, MatchTheReferenceInC) {
  checkBinaryField({.target = GetParam(),
                    .modulus = powersOfTwo({41, 38}, 1),
                    .optimize = target::Optimize::Size},
                   cases());
}

TEST_P(BinaryFields, MatchTheReferenceAtManyDegrees) {
  if (!longTests())
    GTEST_SKIP() << "a long test";
  Operands operands(8, 8, 1);
  for (unsigned degree = 2; degree < 300; degree += 1 + operands.choose(9))
    checkBinaryField({GetParam(), randomPolynomial(operands, degree)}, cases(), false);
  for (const unsigned degree : {409, 512, 513, 1023, 1024, 1025})
    checkBinaryField({GetParam(), randomPolynomial(operands, degree)}, 3, false);
}

INSTANTIATE_TEST_SUITE_P(Targets, BinaryFields,
                         testing::Values("host", "avr", "cortex-m0", "cortex-m4"),
                         [](const auto &instance) { return identifierFor(instance.param); });

TEST(BinaryField, NeedsNoCarrylessInstruction) {
  for (const mpz_class &polynomial : {standardPolynomials()[0].second, oddPolynomials()[2]})
    checkBinaryField({"host", polynomial, true, {ATOMC_CLANG, "-DATOMC_FEATURES=0"}}, 100);
}

TEST(BinaryField, IsPortableToEveryLimbSize) {
  std::vector<mpz_class> polynomials = oddPolynomials();
  polynomials.push_back(standardPolynomials()[0].second);
  for (unsigned turn = 0; const unsigned limbBits : {8, 16, 32, 64})
    for (const mpz_class &polynomial : polynomials) {
      const char *compiler = ++turn % 2 == 0 ? "gcc" : ATOMC_CLANG;
      const char *multiply = turn % 3 == 0 ? "-DATOMC_NARROW_MULTIPLY" : "-UATOMC_NARROW_MULTIPLY";
      checkBinaryField({.target = "portable",
                        .modulus = polynomial,
                        .flags = {compiler, multiply},
                        .limbBits = limbBits},
                       40);
    }
}

TEST(BinaryField, PassesMemcheck) {
  const mpz_class f = standardPolynomials()[0].second;
  const FieldBuild host{"host", f, true, {"gcc"}};
  EXPECT_EQ(memcheckField(host), "");
  EXPECT_NE(memcheckField(host, /*plantLeak=*/true), "");
  EXPECT_EQ(memcheckField({"host", f, true, {"gcc", "-DATOMC_FEATURES=0"}}), "");
  for (const unsigned limbBits : {8, 16, 32, 64})
    for (const char *level : {"-O0", "-O1", "-O2", "-O3", "-Os"})
      for (const char *compiler : {"gcc", ATOMC_CLANG})
        if (longTests() || (limbBits == 32 && level == std::string("-O2"))) {
          const FieldBuild build{"portable", f, true, {compiler, level}, {}, limbBits};
          EXPECT_EQ(memcheckField(build), "") << build;
        }
}

TEST(BinaryField, RefusesToHalve) {
  arithmetic::RuntimeRequest request{.prefix = "rt_", .modulusBits = 3, .calls = {"half"}};
  request.arithmetic.layers = {
      [](const arithmetic::LayerRequest &layer) { return binaryFieldLayer(0b1011, layer); }};
  EXPECT_THROW(instantiateRuntime(target::findTarget("host"), request), Error);
}

} // namespace
} // namespace atomc::test
