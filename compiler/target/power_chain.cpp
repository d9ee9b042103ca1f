// The primes of curves are mostly long runs of ones. The chain builds the leading run by doubling
// its length, and covers each later run with the shorter ones that it met on the way.
#include "target/power_chain.h"

#include "support/number.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>
#include <vector>

namespace atomc::target {
namespace {

/// Shifts the exponent so far up by `squarings`, and puts a run of `ones` in its lowest bits.
struct ChainLink {
  unsigned squarings = 0;
  unsigned ones = 0;
};

struct PowerChain {
  /// The links that build the leading run, and the others.
  std::vector<ChainLink> leading, later;
};

PowerChain chainFor(const mpz_class &exponent) {
  unsigned bitsLeft = bitLength(exponent);
  const auto lengthOfRun = [&] {
    unsigned length = 0;
    while (length < bitsLeft && mpz_tstbit(exponent.get_mpz_t(), bitsLeft - length - 1))
      ++length;
    return length;
  };
  PowerChain chain;
  const unsigned leadingRun = lengthOfRun();
  std::set<unsigned> runs{1};
  const auto extend = [&](unsigned ones) {
    chain.leading.push_back({ones, ones});
    runs.insert(*runs.rbegin() + ones);
  };
  for (unsigned bit = std::bit_floor(leadingRun) / 2; bit != 0; bit /= 2) {
    extend(*runs.rbegin());
    if (leadingRun & bit)
      extend(1);
  }
  bitsLeft -= leadingRun;
  for (unsigned zeros = 0; bitsLeft > 0;) {
    const unsigned run = lengthOfRun();
    const unsigned ones = run == 0 ? 0 : *std::prev(runs.upper_bound(run));
    if (ones == 0)
      ++zeros;
    else
      chain.later.push_back({std::exchange(zeros, 0) + ones, ones});
    bitsLeft -= std::max(ones, 1U);
  }
  return chain;
}

constexpr const char *linkSource = R"(#include "limb.h"

/* r = a^(2^squarings) * factor. */
static void atomc_link(atomc_limb *r, const atomc_limb *a, unsigned squarings,
                       const atomc_limb *factor, const atomc_modulus *m) {
  atomc_limb shifted[ATOMC_LIMBS];
  ATOMC_FN(sqr)(shifted, a, m);
  while (--squarings != 0)
    ATOMC_FN(sqr)(shifted, shifted, m);
  ATOMC_FN(mul)(r, shifted, factor, m);
}

/* Fermat's little theorem, as n is prime. ones_K is a^(2^K - 1). */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
  const atomc_limb unit = (atomc_limb)~ATOMC_FN(is_zero)(a);
  atomc_limb power[ATOMC_LIMBS];
)";

} // namespace

std::string inverseByPowerSource(const mpz_class &prime) {
  const PowerChain chain = chainFor(prime - 2);
  std::set<unsigned> kept;
  for (const ChainLink &link : chain.later)
    kept.insert(link.ones);
  const auto nameOf = [&](unsigned ones) -> std::string {
    return ones == 1 ? "a" : kept.contains(ones) ? "ones_" + std::to_string(ones) : "power";
  };

  std::string text = linkSource;
  for (const unsigned ones : kept)
    if (ones != 1)
      text += "  atomc_limb " + nameOf(ones) + "[ATOMC_LIMBS];\n";
  std::string last = "a";
  const auto write = [&](const ChainLink &link, const std::string &to) {
    text += "  atomc_link(" + to + ", " + last + ", " + std::to_string(link.squarings) + ", " +
            nameOf(link.ones) + ", m);\n";
    last = to;
  };
  for (unsigned ones = 1; const ChainLink &link : chain.leading)
    write(link, nameOf(ones += link.ones));
  for (const ChainLink &link : chain.later)
    write(link, "power");
  return text + "  ATOMC_FN(copy)(r, " + last + ");\n  return unit;\n}\n";
}

} // namespace atomc::target
