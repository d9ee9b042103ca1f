// Tables 3, 4 and 5 of Negre's paper on this machine, and an AMNS product beside OpenSSL's.

#include "arithmetic/amns/layer.h"
#include "arithmetic/amns/search.h"
#include "curves/curve_file.h"
#include "support/number.h"
#include "support/random_stream.h"
#include "tests/arithmetics/layered_runtime.h"
#include "tests/arithmetics/primes.h"
#include "tests/bench/parts.h"
#include "tests/bench/race.h"

#include <openssl/bn.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace atomc::bench {
namespace {

using test::LayeredRuntime;

/// Each product takes the result of the last.
constexpr unsigned chainLength = 256;

/// A contender with the result that it must give.
struct Entrant {
  Contender contender;
  mpz_class expected;
};

Race raceEntrants(const std::vector<Entrant> &entrants, const Options &options) {
  std::vector<Contender> contenders;
  std::map<std::string, mpz_class> expected;
  for (const Entrant &entrant : entrants) {
    contenders.push_back(entrant.contender);
    expected[entrant.contender.name] = entrant.expected;
  }
  const auto check = [&](const Contender &each) {
    if (each.result() != expected.at(each.name))
      throw std::runtime_error(each.name + " gives a wrong result");
  };
  return {contenders, check, 1, CLOCK_THREAD_CPUTIME_ID, options.seconds / 2};
}

mpz_class modularPower(const mpz_class &base, const mpz_class &exponent, const mpz_class &prime) {
  mpz_class power;
  mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), prime.get_mpz_t());
  return power;
}

mpz_class fullSizeResidue(const mpz_class &prime) {
  return modularPower(3, prime / 7, prime);
}

/// A chain of calls of `mul`, `mul_shifted` or `mul_masked`, with each choice equally often.
Entrant productChain(const amns::System &system, amns::Reduction reduction,
                     const std::string &name) {
  const mpz_class &prime = system.prime;
  const auto runtime = std::make_shared<LayeredRuntime>(
      target::findTarget("host"),
      arithmetic::RuntimeRequest{.modulusBits = bitLength(prime),
                                 .calls = {name},
                                 .fixedModulus = prime,
                                 .arithmetic = amns::arithmeticOf(system, reduction)},
      std::vector<std::string>{ATOMC_C_COMPILER, "-O2"});
  const mpz_class x = fullSizeResidue(prime);
  const auto result = std::make_shared<LayeredRuntime::Memory>(runtime->element());
  // `mul` and `mul_shifted` take a choice for the modulus, which an AMNS does not read.
  const auto chain = [runtime, result, function = runtime->function(name),
                      factor = runtime->fromNumber(x)] {
    const std::uint64_t r = LayeredRuntime::wordOf(*result);
    const std::uint64_t b = LayeredRuntime::wordOf(factor);
    for (unsigned i = 0; i < chainLength; ++i)
      function(r, i == 0 ? b : r, b, i % 8, i / 8 % 2, 0);
  };
  const bool barrett = reduction == amns::Reduction::Barrett;
  mpz_class expected = modularPower(x, chainLength + 1, prime);
  if (name != "mul")
    expected *= modularPower(system.gamma, chainLength * 7 / 2, prime);
  if (name == "mul_masked")
    expected *= modularPower(mpz_class(1) << system.coefficientBits,
                             (barrett ? -1 : 1) * static_cast<int>(chainLength / 2), prime);
  return {{name + (barrett ? ", Barrett" : ", Montgomery"), chain,
           [runtime, result] { return runtime->toNumber(*result); }},
          expected % prime};
}

Entrant openSslChain(const mpz_class &prime) {
  const auto number = [](const mpz_class &value) {
    BIGNUM *made = nullptr;
    BN_dec2bn(&made, value.get_str().c_str());
    return std::shared_ptr<BIGNUM>(made, BN_free);
  };
  const std::shared_ptr<BN_CTX> scratch(BN_CTX_new(), BN_CTX_free);
  const std::shared_ptr<BN_MONT_CTX> context(BN_MONT_CTX_new(), BN_MONT_CTX_free);
  const mpz_class x = fullSizeResidue(prime);
  const auto factor = number(x);
  const auto result = number(0);
  BN_MONT_CTX_set(context.get(), number(prime).get(), scratch.get());
  BN_to_montgomery(factor.get(), factor.get(), context.get(), scratch.get());
  const auto chain = [=] {
    for (unsigned i = 0; i < chainLength; ++i)
      BN_mod_mul_montgomery(result.get(), (i == 0 ? factor : result).get(), factor.get(),
                            context.get(), scratch.get());
  };
  const auto value = [=] {
    BN_from_montgomery(result.get(), result.get(), context.get(), scratch.get());
    Bytes bytes(BN_num_bytes(result.get()));
    BN_bn2bin(result.get(), bytes.data());
    return fromBytes(bytes);
  };
  return {{"BN_mod_mul_montgomery", chain, value}, modularPower(x, chainLength + 1, prime)};
}

double nanosecondsEach(const Race &race, std::size_t i) {
  return 1e3 * race.bestMicroseconds(i) / chainLength;
}

void compareWithOpenSsl(const Options &options) {
  const mpz_class prime = test::standardPrime("25519");
  const std::vector entrants{
      openSslChain(prime),
      productChain(amns::findSystem({.prime = prime, .barrett = false}),
                   amns::Reduction::Montgomery, "mul"),
      productChain(amns::findSystem({.prime = prime}), amns::Reduction::Barrett, "mul")};
  const Race race = raceEntrants(entrants, options);
  std::puts("\nOne product modulo 2^255 - 19. A ratio is of the best times, and in brackets the "
            "median of the rounds.\n\n| Code | Nanoseconds | / OpenSSL |\n|---|---|---|");
  std::size_t i = 0;
  for (const char *name : {"BN_mod_mul_montgomery", "--arith amns", "--arith amns-barrett"}) {
    std::printf("| %s | %.1f | %.2f (%.2f) |\n", name, nanosecondsEach(race, i),
                race.bestRatio(i, 0), race.medianRatio(i, 0));
    ++i;
  }
}

/// A row of the paper's tables, with a standard prime of about its size.
struct PaperRow {
  const char *prime;
  unsigned exponentBits;
  /// What randomization adds in Table 4, and the curve and the same figure for Table 5.
  int ladderPercent;
  const char *curve = nullptr;
  int coZPercent = 0;
};

constexpr PaperRow paperRows[] = {{"25519", 256, 9, "secp256k1", -6},
                                  {"p521", 512, 37, "p521", 43},
                                  {"modp2048", 256, 38},
                                  {"modp3072", 304, 24}};

double percentOver(const Race &race, std::size_t i, std::size_t j) {
  return 100 * (race.bestRatio(i, j) - 1);
}

amns::System randomizedSystem(const mpz_class &prime) {
  return amns::findSystem(
      {.prime = prime, .coefficientBits = amns::usualCoefficientBits(prime), .randomized = true});
}

void printTable3(const Options &options) {
  std::puts("\nTable 3: nanoseconds for a product, with lambda = 2. The shift is hidden, and in "
            "the last columns the reduction too.\n\n"
            "| Bits | n | w | Alg. 1 | Alg. 3 | Alg. 2 | Alg. 4 | Either, hidden | Over Alg. 1 | "
            "The paper's ladder |\n|---|---|---|---|---|---|---|---|---|---|");
  for (const PaperRow &row : paperRows) {
    const amns::System system = randomizedSystem(test::standardPrime(row.prime));
    std::vector<Entrant> entrants;
    for (const auto reduction : {amns::Reduction::Montgomery, amns::Reduction::Barrett})
      for (const char *name : {"mul", "mul_shifted"})
        entrants.push_back(productChain(system, reduction, name));
    entrants.push_back(productChain(system, amns::Reduction::Barrett, "mul_masked"));
    const Race race = raceEntrants(entrants, options);
    std::printf("| %u | %u | %u |", bitLength(system.prime), system.ring.n, system.coefficientBits);
    for (std::size_t i = 0; i < entrants.size(); ++i)
      std::printf(" %.0f |", nanosecondsEach(race, i));
    std::printf(" %+.0f%% | %+d%% |\n", percentOver(race, 4, 0), row.ladderPercent);
  }
}

/// A schedule as `atomc compile` delivers it, built with -O2. Its random bytes cost next to
/// nothing.
Entrant compiledSchedule(std::vector<std::string> arguments, const mpz_class &base,
                         unsigned baseBytes, const mpz_class &exponent, const mpz_class &expected) {
  const std::string name = arguments.front();
  const test::ScratchFolder folder;
  arguments.insert(arguments.begin(), {ATOMC_PROGRAM, "compile"});
  arguments.insert(arguments.end(), {"--exponent-bits", std::to_string(bitLength(exponent)),
                                     "--name", "power", "-o", folder.path()});
  test::runOrThrow(arguments);
  const auto library = std::make_shared<test::SharedLibrary>(
      folder, std::vector<std::string>{ATOMC_C_COMPILER, "-O2"});
  const auto result = std::make_shared<Bytes>(baseBytes);
  using Draw = int(void *, std::uint8_t *, std::size_t);
  // A schedule that is not randomized ignores the last two arguments.
  const auto call =
      [library, result, stream = std::make_shared<RandomStream>(1),
       function =
           library->function<int(void *, const void *, const void *, Draw *, void *)>("power"),
       in = LayeredRuntime::bytesOf(base, baseBytes),
       bits = LayeredRuntime::bytesOf(exponent, (bitLength(exponent) + 7) / 8)] {
        const auto draw = [](void *state, std::uint8_t *out, std::size_t length) {
          static_cast<RandomStream *>(state)->fill(out, length);
          return 0;
        };
        function(result->data(), in.data(), bits.data(), draw, stream.get());
      };
  return {{name, call, [result] { return fromBytes(*result); }}, expected};
}

/// Both schedules run on the system of the randomized one.
std::string writeSystem(const test::ScratchFolder &folder, const mpz_class &prime,
                        const char *headroom) {
  test::runOrThrow({ATOMC_PROGRAM, "amns", "--prime", toHex(prime), "--randomized", "--headroom",
                    headroom, "-o", folder.path("system")});
  return folder.path("system");
}

void printPair(unsigned bits, unsigned exponentBits, const std::vector<Entrant> &entrants,
               int paperPercent, const Options &options) {
  const Race race = raceEntrants(entrants, options);
  std::printf("| %u | %u | %.1f | %.1f | %+.0f%% | %+d%% |\n", bits, exponentBits,
              race.bestMicroseconds(0), race.bestMicroseconds(1), percentOver(race, 1, 0),
              paperPercent);
}

void printTable4(const Options &options) {
  std::puts("\nTable 4: microseconds for an exponentiation. randomized_ladder has a third product "
            "for each bit, a warm-up and an inverse.\n\n"
            "| Bits | Exponent bits | montgomery_ladder | randomized_ladder | Cost | In the paper "
            "|\n|---|---|---|---|---|---|");
  for (const PaperRow &row : paperRows) {
    const mpz_class prime = test::standardPrime(row.prime);
    const test::ScratchFolder folder;
    const std::string system = writeSystem(folder, prime, "1");
    const mpz_class base = fullSizeResidue(prime);
    const mpz_class exponent = Problem(row.exponentBits).exponent;
    const auto entrant = [&](const char *schedule) {
      return compiledSchedule({schedule, "--arith", "amns", "--amns", system}, base,
                              (bitLength(prime) + 7) / 8, exponent,
                              modularPower(base, exponent, prime));
    };
    printPair(bitLength(prime), row.exponentBits,
              {entrant("montgomery_ladder"), entrant("randomized_ladder")}, row.ladderPercent,
              options);
  }
}

void printTable5(const Options &options) {
  std::puts("\nTable 5: microseconds for a scalar multiplication.\n\n"
            "| Bits | Scalar bits | coz_ladder | randomized_coz_ladder | Cost | In the paper |\n"
            "|---|---|---|---|---|---|");
  for (const PaperRow &row : paperRows) {
    if (!row.curve)
      continue;
    const curves::Curve curve = curves::loadCurve(row.curve);
    const test::ScratchFolder folder;
    const std::string system = writeSystem(folder, curve.field.modulus(), "16");
    const unsigned bytes = curve.field.bytes();
    const auto pack = [&](const curves::Point &point) -> mpz_class {
      return (point.x << 8 * bytes) + point.y;
    };
    const mpz_class scalar = curve.order - curve.order / 7;
    const auto entrant = [&](const char *schedule) {
      return compiledSchedule(
          {schedule, "--curve", row.curve, "--arith", "amns-barrett", "--amns", system},
          pack(curve.generator), 2 * bytes, scalar, pack(curve.multiply(scalar, curve.generator)));
    };
    printPair(curve.field.bits(), bitLength(scalar),
              {entrant("coz_ladder"), entrant("randomized_coz_ladder")}, row.coZPercent, options);
  }
}

} // namespace

void benchAmns(const Options &options) {
  compareWithOpenSsl(options);
  printTable3(options);
  printTable4(options);
  printTable5(options);
}

} // namespace atomc::bench
