// The primes of curves are mostly long runs of ones. The chain builds one run by doubling its
// length, and covers the rest of the exponent with the shorter ones that it met on the way.
#include "arithmetic/power_chain.h"

#include "support/number.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>
#include <vector>

namespace atomc::arithmetic {
namespace {

/// Shifts the exponent so far up by `squarings`, and puts a run of `ones` in its lowest bits.
struct ChainLink {
  unsigned squarings = 0;
  unsigned ones = 0;
};

struct PowerChain {
  /// From a run of 1 to the longest.
  unsigned longest = 0;
  std::vector<ChainLink> building;
  /// The run that the exponent starts from, and the links after that.
  unsigned start = 0;
  std::vector<ChainLink> covering;
};

PowerChain chainFor(const mpz_class &exponent) {
  unsigned bitsLeft = bitLength(exponent);
  const auto lengthOfRun = [&] {
    unsigned length = 0;
    while (length < bitsLeft && mpz_tstbit(exponent.get_mpz_t(), bitsLeft - length - 1))
      ++length;
    return length;
  };
  // The squarings of the leading run are needed anyway. Those of a longer one are extra.
  const unsigned longest = std::max(lengthOfRun(), std::min(8U, 1 + bitsLeft / 16));
  PowerChain chain{longest};
  std::set<unsigned> runs{1};
  const auto extend = [&](unsigned ones) {
    chain.building.push_back({ones, ones});
    runs.insert(*runs.rbegin() + ones);
  };
  for (unsigned bit = std::bit_floor(longest) / 2; bit != 0; bit /= 2) {
    extend(*runs.rbegin());
    if (longest & bit)
      extend(1);
  }
  for (unsigned zeros = 0; bitsLeft > 0;) {
    const unsigned run = lengthOfRun();
    const unsigned ones = run == 0 ? 0 : *std::prev(runs.upper_bound(run));
    if (ones == 0)
      ++zeros;
    else if (chain.start == 0)
      chain.start = ones;
    else
      chain.covering.push_back({std::exchange(zeros, 0) + ones, ones});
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
  atomc_limb power[ATOMC_LIMBS];
  ATOMC_FN(from_limb)(power, 0, ctx);
  const atomc_limb unit = (atomc_limb)~ATOMC_FN(equal)(a, power, ctx);
)";

} // namespace

Function inverseByPower(const mpz_class &prime) {
  const PowerChain chain = chainFor(prime - 2);
  std::set<unsigned> kept;
  for (const ChainLink &link : chain.covering)
    kept.insert(link.ones);
  if (chain.start != chain.longest)
    kept.insert(chain.start);
  const auto nameOf = [&](unsigned ones) -> std::string {
    return ones == 1 ? "a" : kept.contains(ones) ? "ones_" + std::to_string(ones) : "power";
  };

  kept.erase(1);
  Function function = interfaceOf("invert");
  function.callees = {"copy", "equal", "from_limb", "mul", "sqr"};
  function.method = Method::Powers;
  // With `shifted` and `power`.
  function.scratch = kept.size() + 2;
  std::string &text = function.text = linkSource;
  for (const unsigned ones : kept)
    text += "  atomc_limb " + nameOf(ones) + "[ATOMC_LIMBS];\n";
  std::string last = "a";
  const auto write = [&](const ChainLink &link, const std::string &to) {
    text += "  atomc_link(" + to + ", " + last + ", " + std::to_string(link.squarings) + ", " +
            nameOf(link.ones) + ", m);\n";
    last = to;
  };
  for (unsigned ones = 1; const ChainLink &link : chain.building)
    write(link, nameOf(ones += link.ones));
  last = nameOf(chain.start);
  for (const ChainLink &link : chain.covering)
    write(link, "power");
  text += "  ATOMC_FN(copy)(r, " + last + ");\n  return unit;\n}\n";
  return function;
}

} // namespace atomc::arithmetic
