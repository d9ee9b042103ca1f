#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/search.h"
#include "support/number.h"
#include "tests/arithmetics/primes.h"
#include "tests/arithmetics/ring_checks.h"

#include <ucontext.h>

namespace atomc::test {
namespace {

using amns::Polynomial;
using amns::Reduction;

arithmetic::RuntimeRequest requestFor(const amns::System &system, Reduction reduction) {
  arithmetic::RuntimeRequest request{.modulusBits = bitLength(system.prime),
                                     .fixedModulus = system.prime,
                                     .arithmetic = amns::arithmeticOf(system, reduction)};
  if (system.maskedHeadroom() > 0)
    request.calls = {"mul_shifted", "mul_masked"};
  return request;
}

/// The runtime of one system, whose elements it can read and write as coefficients.
class AmnsTrial {
public:
  AmnsTrial(const amns::System &system, Reduction reduction, const target::Target &target,
            std::vector<std::string> compiler)
      : runtime(target, requestFor(system, reduction), std::move(compiler)), system_(system),
        barrett_(reduction == Reduction::Barrett), operands_(32, bitLength(system.prime), 1) {}

  /// Checks the value of a product, and that it is reduced.
  void checkProduct(const Polynomial &a, const Polynomial &b) const {
    runtime.call("mul", result_, pack(a), pack(b));
    expect(valueOf(a) * valueOf(b), !barrett_);
  }

  void checkEverything(unsigned rounds) {
    for (unsigned round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
      const auto [a, b] = drawPair(system_.headroom);
      checkProduct(a, b);
      const Polynomial c = draw(mpz_class(sqrt(mpz_class(system_.headroom))).get_ui());
      runtime.call("sqr", result_, pack(c));
      expect(valueOf(c) * valueOf(c), !barrett_);
      if (system_.maskedHeadroom() > 0)
        checkMasked(round % 8, round / 8 % 2);
      if (round % 32 != 0)
        continue;
      checkRing(runtime, system_.prime, operands_.number(), operands_.number());
      const Polynomial large = draw(system_.headroom);
      EXPECT_EQ(runtime.toNumber(pack(large)), overPhi(valueOf(large), !barrett_));
    }
  }

  /// Runs a function on a painted stack of its own.
  void checkStack(const std::string &name) const {
    static std::function<void()> work;
    const auto a = runtime.fromNumber(3);
    work = [&, function = runtime.function(name), data = runtime.wordOf(a),
            context = runtime.wordOf(runtime.context)] {
      function(data, data, name == "invert" ? context : data, 1, 1, context);
    };
    std::vector<std::uint8_t> stack(1 << 17, 0xC3);
    ucontext_t caller;
    ucontext_t probe;
    getcontext(&probe);
    probe.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
    probe.uc_link = &caller;
    makecontext(&probe, [] { work(); }, 0);
    swapcontext(&caller, &probe);
    const auto deepest = std::ranges::find_if(stack, [](auto byte) { return byte != 0xC3; });
    EXPECT_LE(stack.end() - deepest, runtime.layout.stackBytes) << name;
  }

  const LayeredRuntime runtime;

private:
  void checkMasked(unsigned s, unsigned t) {
    const auto [a, b] = drawPair(system_.maskedHeadroom());
    Polynomial shift(s + 1);
    shift[s] = 1;
    const mpz_class product = valueOf(a) * valueOf(b) * valueOf(shift);
    runtime.call("mul_shifted", result_, pack(a), pack(b), s);
    expect(product, !barrett_);
    runtime.call("mul_masked", result_, pack(a), pack(b), s, t);
    expect(product, barrett_ == (t == 1));
  }

  /// Random coefficients, or all at the limit, with equal, alternating or random signs.
  Polynomial draw(unsigned magnitude) {
    const mpz_class limit = magnitude * system_.rho;
    const unsigned style = operands_.choose(6);
    Polynomial a(system_.ring.n);
    for (unsigned i = 0; i < a.size(); ++i) {
      const bool negative =
          style == 1 || (style == 2 && i == 0) || (style > 2 && operands_.choose(2) == 0);
      a[i] = (style == 5 ? mpz_class(random_.get_z_range(limit)) : limit) * (negative ? -1 : 1);
    }
    return a;
  }

  /// Their magnitudes use up the headroom.
  std::pair<Polynomial, Polynomial> drawPair(unsigned headroom) {
    const unsigned choices[] = {1, headroom, 1 + operands_.choose(headroom)};
    const unsigned left = choices[operands_.choose(3)];
    return {draw(left), draw(headroom / left)};
  }

  LayeredRuntime::Memory pack(const Polynomial &a) const {
    const mpz_class phi = mpz_class(1) << system_.coefficientBits;
    mpz_class packed;
    for (std::size_t i = a.size(); i-- > 0;)
      packed = packed * phi + residueOf(a[i], phi);
    LayeredRuntime::Memory memory = runtime.element();
    mpz_export(memory.data(), nullptr, -1, 8, 0, 0, packed.get_mpz_t());
    return memory;
  }

  void expect(const mpz_class &value, bool dividedByPhi) const {
    mpz_class packed;
    mpz_import(packed.get_mpz_t(), result_.size(), -1, 8, 0, 0, result_.data());
    Polynomial r;
    for (; r.size() < system_.ring.n; packed >>= system_.coefficientBits)
      r.push_back(amns::signedResidue(packed, system_.coefficientBits));
    EXPECT_EQ(valueOf(r), overPhi(value, dividedByPhi));
    EXPECT_LT(amns::largestCoefficient(r), system_.rho);
  }

  mpz_class valueOf(const Polynomial &a) const {
    return amns::evaluate(a, system_.gamma, system_.prime);
  }

  mpz_class overPhi(const mpz_class &value, bool divide) const {
    mpz_class factor = mpz_class(1) << (divide ? system_.coefficientBits : 0);
    mpz_invert(factor.get_mpz_t(), factor.get_mpz_t(), system_.prime.get_mpz_t());
    return residueOf(value * factor, system_.prime);
  }

  const amns::System &system_;
  bool barrett_;
  Operands operands_;
  gmp_randclass random_{gmp_randinit_lc_2exp_size, 128};
  LayeredRuntime::Memory result_ = runtime.element();
};

constexpr Reduction bothReductions[] = {Reduction::Montgomery, Reduction::Barrett};

TEST(AmnsRuntime, ThePapersExampleIsRightForEveryPair) {
  const amns::System system = amns::findSystem({.prime = 19, .n = 3, .gamma = 7});
  EXPECT_EQ(system.ring.lambda, 1);
  const auto ternary = [](int i) { return Polynomial{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}; };
  for (const Reduction reduction : bothReductions) {
    AmnsTrial trial(system, reduction, target::findTarget("host"), underUbsan("gcc", "-O0"));
    for (int i = 0; i < 19 * 19; ++i)
      checkRing(trial.runtime, 19, i / 19, i % 19);
    // The paper's own representatives are among these.
    for (int i = 0; i < 27 * 27; ++i)
      trial.checkProduct(ternary(i / 27), ternary(i % 27));
    trial.checkEverything(200);
  }
}

void checkSystem(const amns::Requirements &wanted, const target::Target &target,
                 const std::vector<std::string> &compiler) {
  const amns::System system = amns::findSystem(wanted);
  for (const Reduction reduction : bothReductions) {
    SCOPED_TRACE(testing::Message() << bitLength(system.prime) << " bits, n = " << system.ring.n
                                    << ", w = " << system.coefficientBits << ", limbs of "
                                    << target.limbBits << ", " << compiler[0] << compiler[1]);
    if (system.barrett || reduction == Reduction::Montgomery)
      AmnsTrial(system, reduction, target, compiler).checkEverything(runsLongTests() ? 640 : 96);
  }
}

TEST(AmnsRuntime, StandardPrimesMatchGmpUnderUbsan) {
  for (const char *name : {"p256", "secp256k1", "25519", "p384", "p521", "modp2048", "modp3072"}) {
    const mpz_class prime = standardPrime(name);
    if (bitLength(prime) > 2048 && !runsLongTests())
      continue;
    amns::Requirements wanted{.prime = prime, .coefficientBits = amns::usualCoefficientBits(prime)};
    const auto check = [&] {
      checkSystem(wanted, target::findTarget("host"), underUbsan("gcc", "-O0"));
    };
    check();
    if (!runsLongTests())
      continue;
    wanted.barrett = false;
    check();
    wanted.randomized = true;
    check();
  }
}

TEST(AmnsRuntime, EverySizeOfCoefficientWorksOnEverySizeOfLimb) {
  const std::set<std::pair<unsigned, unsigned>> quick{{32, 64}, {64, 8}, {128, 32}};
  for (const unsigned word : {32, 64, 128})
    for (const unsigned limb : {8, 16, 32, 64})
      if (runsLongTests() || quick.contains({word, limb}))
        checkSystem({.prime = standardPrime("25519"), .coefficientBits = word, .randomized = true},
                    portableTarget(limb), underUbsan("gcc", "-O0"));
}

TEST(AmnsRuntime, SmallPrimesAndNegativeLambdasWork) {
  const target::Target &host = target::findTarget("host");
  checkSystem({.prime = 3, .randomized = true}, host, underUbsan("gcc", "-O0"));
  checkSystem({.prime = standardPrime("p384"), .lambda = -5}, portableTarget(32),
              underUbsan("gcc", "-O0"));
}

TEST(AmnsRuntime, OptimizedCodeIsRightAndKeepsToItsStack) {
  std::vector<std::vector<std::string>> compilers{{"gcc", "-O2"}};
  std::vector<std::string> primes{"25519"};
  if (runsLongTests()) {
    compilers = {{"gcc", "-O0"},       {"gcc", "-O2"},       {"gcc", "-O3"},
                 {ATOMC_CLANG, "-O0"}, {ATOMC_CLANG, "-O2"}, {ATOMC_CLANG, "-Os"}};
    primes.insert(primes.end(), {"p521", "modp2048"});
  }
  for (const std::string &name : primes) {
    const mpz_class prime = standardPrime(name);
    const amns::System system = amns::findSystem(
        {.prime = prime, .coefficientBits = amns::usualCoefficientBits(prime), .randomized = true});
    for (const auto &compiler : compilers) {
      SCOPED_TRACE(name + ", " + compiler[0] + compiler[1]);
      AmnsTrial trial(system, Reduction::Barrett, target::findTarget("host"), compiler);
      trial.checkEverything(64);
      for (const char *function : {"sqr", "mul_masked", "invert"})
        trial.checkStack(function);
    }
  }
}

} // namespace
} // namespace atomc::test
