// The primes of curves are mostly long runs of ones, and their orders end in bits of any kind. So a
// chain builds one run from shorter ones, and perhaps the first few odd powers, and then covers the
// exponent with as few of those as it can. Of the ways to do so, the cheapest is kept.
#include "arithmetic/power_chain.h"

#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

namespace atomc::arithmetic {
namespace {

/// Each odd power takes an element of stack.
constexpr unsigned widestChainWindow = 4;

/// From 1 up. Each is the one before it plus some earlier one.
using RunLengths = std::vector<unsigned>;

/// A chain for n that passes through k, by the continued fraction of n / k, after Bergeron, Berstel
/// and Brlek.
RunLengths lengthsThrough(unsigned n, unsigned k) {
  const auto lengthsFor = [](unsigned each) {
    return each <= 3 ? (each == 1   ? RunLengths{1}
                        : each == 2 ? RunLengths{1, 2}
                                    : RunLengths{1, 2, 3})
                     : lengthsThrough(each, each >> std::bit_width(each) / 2);
  };
  RunLengths lengths = n % k == 0 ? lengthsFor(k) : lengthsThrough(k, n % k);
  const RunLengths multiples = lengthsFor(n / k);
  for (const unsigned multiple : llvm::drop_begin(multiples))
    lengths.push_back(k * multiple);
  if (n % k != 0)
    lengths.push_back(n);
  return lengths;
}

/// Links in which each power has a place of its own: link i writes place i + 1.
class ChainDraft {
public:
  /// `runs` has, for each count of the exponent's low bits, the ones with which they start.
  ChainDraft(const mpz_class &exponent, const std::vector<unsigned> &runs, unsigned width,
             const RunLengths &lengths) {
    const unsigned square = append(0, 1, std::nullopt);
    for (unsigned odd = 3; odd < 1U << width; odd += 2)
      windows[odd] = append(windows[odd - 2], 0, square);
    for (unsigned length = 2; length <= width; ++length)
      ones[length] = windows[(1U << length) - 1];
    for (unsigned last = 0; const unsigned length : lengths) {
      if (!ones.contains(length))
        ones[length] = append(ones.at(last), length - last, ones.at(length - last));
      last = length;
    }
    cover(exponent, runs, width);
    isUsed.resize(links.size() + 1);
    isUsed[result] = true;
    for (const PowerChain::Link &link : llvm::reverse(links))
      if (isUsed[link.to]) {
        isUsed[link.from] = isUsed[link.factor.value_or(0)] = true;
        // A square takes about four fifths of a product.
        cost += 4 * link.squarings + (link.factor ? 5 : 0);
      }
    std::erase_if(links, [&](const PowerChain::Link &link) { return !isUsed[link.to]; });
  }

  std::vector<PowerChain::Link> links;
  unsigned result = 0, cost = 0;

private:
  unsigned append(unsigned from, unsigned squarings, std::optional<unsigned> factor) {
    links.push_back({static_cast<unsigned>(links.size() + 1), from, squarings, factor});
    return links.back().to;
  }

  void cover(const mpz_class &exponent, const std::vector<unsigned> &runs, unsigned width) {
    // For so many low bits: the fewest pieces, and the length and the place of the highest.
    struct Piece {
      unsigned count = 0, length = 0, place = 0;
    };
    const auto first = std::prev(ones.upper_bound(runs.back()));
    std::vector<Piece> best(runs.size() - first->first);
    for (unsigned bits = 1; bits < best.size(); ++bits) {
      Piece &piece = best[bits] = {runs[bits] == 0 ? best[bits - 1].count : ~0U};
      const auto offer = [&](unsigned length, unsigned place) {
        if (best[bits - length].count < piece.count)
          piece = {best[bits - length].count + 1, length, place};
      };
      for (unsigned length = 1, window = 0; runs[bits] != 0 && length <= std::min(width, bits);
           ++length) {
        window = 2 * window + mpz_tstbit(exponent.get_mpz_t(), bits - length);
        if (window % 2 != 0)
          offer(length, windows[window]);
      }
      for (auto run = ones.begin(); run != ones.end() && run->first <= runs[bits]; ++run)
        offer(run->first, run->second);
    }
    result = first->second;
    unsigned zeros = 0;
    for (unsigned bits = best.size() - 1; bits > 0; bits -= std::max(best[bits].length, 1U))
      if (best[bits].length == 0)
        ++zeros;
      else
        result = append(result, std::exchange(zeros, 0) + best[bits].length, best[bits].place);
    if (zeros != 0)
      result = append(result, zeros, std::nullopt);
  }

  /// The places of the odd powers, and of the runs by their lengths.
  std::map<unsigned, unsigned> windows{{1, 0}}, ones{{1, 0}};
  std::vector<bool> isUsed;
};

ChainDraft cheapestDraft(const mpz_class &exponent) {
  std::vector<unsigned> runs(bitLength(exponent) + 1);
  for (unsigned bits = 1; bits < runs.size(); ++bits)
    runs[bits] = mpz_tstbit(exponent.get_mpz_t(), bits - 1) ? runs[bits - 1] + 1 : 0;
  // The squarings of the leading run are needed anyway. Those of a longer one are extra.
  const unsigned leading = runs.back();
  std::vector<RunLengths> chains{lengthsThrough(8, 1), lengthsThrough(16, 1)};
  std::size_t shortest = runs.size();
  for (unsigned k = 1; k <= leading; ++k)
    if (RunLengths lengths = lengthsThrough(leading, k);
        lengths.size() <= shortest + 2 && !llvm::is_contained(chains, lengths)) {
      shortest = std::min(shortest, lengths.size());
      chains.push_back(std::move(lengths));
    }
  ChainDraft best(exponent, runs, 1, {1});
  for (unsigned width = 1; width <= widestChainWindow; ++width)
    for (const RunLengths &lengths : chains)
      if (ChainDraft draft(exponent, runs, width, lengths); draft.cost < best.cost)
        best = std::move(draft);
  return best;
}

constexpr const char *linkSource = R"(#include "limb.h"

/* r = a^(2^squarings) * factor, for a factor that is not r. */
static ATOMC_NOT_INLINED void atomc_link(atomc_limb *r, const atomc_limb *a, unsigned squarings,
                                         const atomc_limb *factor, const atomc_modulus *m) {
  ATOMC_FN(sqr)(r, a, m);
  while (--squarings != 0)
    ATOMC_FN(sqr)(r, r, m);
  ATOMC_FN(mul)(r, r, factor, m);
}

/* Fermat's little theorem, as n is prime. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
)";

} // namespace

PowerChain::PowerChain(const mpz_class &exponent) {
  ChainDraft draft = cheapestDraft(exponent);
  links = std::move(draft.links);
  // By the draft's places: the link that reads each last, and where it is now.
  std::map<unsigned, const Link *> lastReader;
  for (const Link &link : links)
    lastReader[link.from] = lastReader[link.factor.value_or(0)] = &link;
  std::map<unsigned, unsigned> placeOf{{0, 0}};
  std::set<unsigned> vacant;
  for (Link &link : links) {
    const auto leave = [&](unsigned power) {
      if (power != 0 && lastReader[power] == &link)
        vacant.insert(placeOf[power]);
      return placeOf[power];
    };
    link.from = link.from == link.factor ? placeOf[link.from] : leave(link.from);
    link.to = placeOf[link.to] = vacant.empty() ? places++ : vacant.extract(vacant.begin()).value();
    if (link.factor)
      link.factor = leave(*link.factor);
  }
  result = placeOf[draft.result];
}

Function inverseByPower(const mpz_class &prime) {
  const PowerChain chain(prime - 2);
  const auto nameOf = [](unsigned place) {
    return place == 0 ? "a" : "power_" + std::to_string(place);
  };
  Function function = interfaceOf("invert");
  function.callees = {"copy", "equal", "from_limb", "mul", "sqr"};
  function.method = Method::Powers;
  function.scratch = chain.places - 1;
  std::string &text = function.text = linkSource;
  for (unsigned place = 1; place < chain.places; ++place)
    text += "  atomc_limb " + nameOf(place) + "[ATOMC_LIMBS];\n";
  text += "  ATOMC_FN(from_limb)(power_1, 0, ctx);\n"
          "  const atomc_limb unit = (atomc_limb)~ATOMC_FN(equal)(a, power_1, ctx);\n";
  // The exponent is odd, so only the base's square has no factor.
  for (const auto &[to, from, squarings, factor] : chain.links) {
    text += !factor ? "  ATOMC_FN(sqr)(" : squarings == 0 ? "  ATOMC_FN(mul)(" : "  atomc_link(";
    text += nameOf(to) + ", " + nameOf(from) + ", ";
    if (factor)
      text += (squarings == 0 ? "" : std::to_string(squarings) + ", ") + nameOf(*factor) + ", ";
    text += "m);\n";
  }
  text += "  ATOMC_FN(copy)(r, " + nameOf(chain.result) + ");\n  return unit;\n}\n";
  return function;
}

} // namespace atomc::arithmetic
