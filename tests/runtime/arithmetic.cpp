#include "support/number.h"
#include "tests/runtime/build.h"
#include "tests/support/operands.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

using Limbs = std::vector<std::uint64_t>;

std::vector<std::uint8_t> bigEndian(const mpz_class &value, std::size_t length) {
  std::vector<std::uint8_t> bytes(length);
  mpz_export(bytes.data() + length - (bitLength(value) + 7) / 8, nullptr, 1, 1, 0, 0,
             value.get_mpz_t());
  return bytes;
}

/// The functions of arith.h under one modulus, on GMP's integers.
class Ring {
public:
  Ring(const LoadedRuntime &runtime, unsigned bytes, const mpz_class &modulus)
      : context(runtime.layout.contextLimbs), runtime(runtime), bytes(bytes) {
    runtime.call("setup", context.data(), bigEndian(modulus, bytes).data());
  }

  std::uint64_t valid() const {
    const unsigned bit = runtime.layout.validLimb * runtime.layout.limbBits;
    return context[bit / 64] >> bit % 64 & runtime.ones();
  }

  template <typename... Arguments> Limbs make(const std::string &function, Arguments... arguments) {
    Limbs element(runtime.layout.limbs, 0x5A5A5A5A5A5A5A5A);
    runtime.call(function, element.data(), arguments..., context.data());
    return element;
  }

  Limbs element(const mpz_class &value) {
    return make("from_bytes", bigEndian(value, bytes).data());
  }

  mpz_class value(const Limbs &element, std::uint64_t error = 0) {
    std::vector<std::uint8_t> out(bytes, 0x5A);
    runtime.call("to_bytes", out.data(), element.data(), error, context.data());
    mpz_class value;
    mpz_import(value.get_mpz_t(), bytes, 1, 1, 0, 0, out.data());
    return value;
  }

  Limbs context;

private:
  const LoadedRuntime &runtime;
  unsigned bytes;
};

void checkConversions(Ring &ring, const mpz_class &n, Operands &operands, std::uint64_t ones) {
  const mpz_class a = operands.number();
  EXPECT_EQ(ring.value(ring.element(a)), a % n);
  EXPECT_EQ(ring.value(ring.element(a), ones), 0);
  for (const std::uint64_t limb : {std::uint64_t{0}, std::uint64_t{1}, ones})
    EXPECT_EQ(ring.value(ring.make("from_limb", limb)), limb % n);
  mpz_class literal;
  for (unsigned parts = operands.choose(5); parts > 0; --parts)
    literal = literal * a + operands.number();
  const unsigned length = (bitLength(literal) + 7) / 8 + operands.choose(2);
  EXPECT_EQ(ring.value(ring.make("from_integer", bigEndian(literal, length).data(), length)),
            literal % n);
}

void checkOperations(const LoadedRuntime &runtime, Ring &ring, const mpz_class &n,
                     Operands &operands) {
  const mpz_class a = operands.below(n);
  const mpz_class b = operands.below(n);
  Limbs x = ring.element(a);
  const Limbs y = ring.element(b);
  const std::uint64_t *context = ring.context.data();
  EXPECT_EQ(ring.value(ring.make("mul", x.data(), y.data())), a * b % n);
  EXPECT_EQ(ring.value(ring.make("negate", x.data())), (n - a) % n);
  EXPECT_EQ(runtime.call("equal", x.data(), y.data(), context), a == b ? runtime.ones() : 0);
  EXPECT_EQ(runtime.call("equal", x.data(), ring.element(a).data(), context), runtime.ones());

  const bool unit = gcd(a, n) == 1;
  EXPECT_EQ(runtime.call("invert", x.data(), x.data(), context), unit ? runtime.ones() : 0);
  EXPECT_TRUE(!unit || ring.value(x) * a % n == 1 % n) << "the inverse of " << a;
}

void checkArithmetic(Build build, unsigned cases) {
  SCOPED_TRACE(build);
  const unsigned bytes = (build.bits + 7) / 8;
  Operands operands(build.target.limbBits, 8 * bytes, build.bits);
  const LoadedRuntime runtime(build);

  for (unsigned i = 0; i < cases; ++i) {
    const mpz_class n = i == 0 ? 1 : operands.modulus();
    SCOPED_TRACE("modulo " + toHex(n));
    Ring ring(runtime, bytes, n);
    EXPECT_EQ(ring.valid(), runtime.ones());
    checkConversions(ring, n, operands, runtime.ones());
    checkOperations(runtime, ring, n, operands);
    EXPECT_EQ(Ring(runtime, bytes, n - 1).valid(), 0u);
  }
  EXPECT_EQ(Ring(runtime, bytes, 0).context, Ring(runtime, bytes, 6).context);

  // Code for a fixed modulus serves that one alone.
  const mpz_class n = Operands(8, build.bits, 2).modulus();
  build.fixedModulus = n;
  const LoadedRuntime fixed(build);
  Ring ring(fixed, bytes, n);
  checkConversions(ring, n, operands, fixed.ones());
  checkOperations(fixed, ring, n, operands);
  Limbs context(fixed.layout.contextLimbs);
  fixed.call("setup_fixed", context.data());
  EXPECT_EQ(context, Ring(runtime, bytes, n).context);
  runtime.call("zeroize", context.data(), context.size() * runtime.layout.limbBits / 8);
  EXPECT_EQ(context, Limbs(context.size()));
}

TEST(Arithmetic, PortableMatchesGmp) {
  for (const unsigned limbBits : {8, 16, 32, 64})
    for (const unsigned bits : {8, 137})
      checkArithmetic({portableWithLimbs(limbBits), bits, {ATOMC_CLANG}}, 60);
}

TEST(Arithmetic, HostMatchesGmp) {
  std::set<unsigned> sizes{2, 255, 521, 1024, 2048};
  for (unsigned limbs = 1; longTests() && limbs <= 64; ++limbs)
    sizes.insert(64 * limbs - limbs % 9 * 7);
  for (const unsigned features : hostFeatureSets())
    for (const unsigned bits : sizes)
      checkArithmetic({target::findTarget("host"),
                       bits,
                       {"gcc", "-DATOMC_FEATURES=" + std::to_string(features)}},
                      bits > 1024 ? 12 : 60);
}

TEST(Arithmetic, LongestModulus) {
  checkArithmetic({target::findTarget("host"), 16384, {"gcc", "-O1"}}, 2);
}

TEST(Instantiation, LeavesOutWhatIsNotCalled) {
  const arithmetic::Runtime runtime = arithmetic::instantiateRuntime(
      portableWithLimbs(32), {.prefix = "rt_", .modulusBits = 256, .calls = {"equal"}});
  EXPECT_NE(runtime.definitions.find("ATOMC_FN(sub_limbs)(atomc_limb *r"), std::string::npos);
  EXPECT_EQ(runtime.definitions.find("ATOMC_FN(mul)"), std::string::npos);
}

TEST(Instantiation, OneSourceServesEveryLimbSize) {
  const mpz_class n("0x1d3c9f0a7be5512346b");
  const arithmetic::Runtime runtime =
      arithmetic::instantiateRuntime(portableWithLimbs(32), {.prefix = "rt_",
                                                             .modulusBits = bitLength(n),
                                                             .calls = {"setup", "setup_fixed"},
                                                             .fixedModulus = n,
                                                             .anyLimbSize = true});
  for (const unsigned limbBits : {8, 16, 32, 64}) {
    const ScratchFolder folder;
    folder.write("arith.h", runtime.header);
    folder.write("runtime.c", arithmetic::runtimeSource(runtime, "arith.h", 0));
    const SharedLibrary library(folder, {"gcc", "-DATOMC_LIMB_BITS=" + std::to_string(limbBits)});
    Limbs fixed(8);
    library.function<void(void *)>("rt_setup_fixed")(fixed.data());
    const LoadedRuntime specialised({portableWithLimbs(limbBits), bitLength(n), {"gcc"}});
    Limbs expected = Ring(specialised, 10, n).context;
    expected.resize(fixed.size());
    EXPECT_EQ(fixed, expected) << limbBits;
  }
}

} // namespace
} // namespace atomc::test
