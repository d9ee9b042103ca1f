#include "targets/isa/sparse_modulus.h"

#include "support/number.h"

#include <array>

namespace atomc::target {
namespace {

constexpr unsigned mostSparseBits = 640;

std::uint64_t asWord(const mpz_class &value) {
  std::uint64_t word = 0;
  mpz_export(&word, nullptr, -1, sizeof word, 0, 0, value.get_mpz_t());
  return word;
}

/// One way to write the low words of the modulus.
struct Spelling {
  unsigned cost = 0;
  std::vector<SignedWord> words;
};

} // namespace

/// A negative word borrows from the next, so it is enough to know the cheapest spelling so far
/// with a borrow and without.
SparseModulus::SparseModulus(const mpz_class &n, unsigned wordBits, unsigned limbs,
                             const Cost &costOf)
    : n(n), wordBits(wordBits), limbs(limbs) {
  const mpz_class radix = mpz_class(1) << wordBits;
  mpz_class lowest = radix - n % radix;
  low = asWord(lowest);
  mpz_invert(lowest.get_mpz_t(), lowest.get_mpz_t(), radix.get_mpz_t());
  inverse = asWord(lowest);

  using ByBorrow = std::array<std::optional<Spelling>, 2>;
  ByBorrow best{std::nullopt, Spelling{low == 1 ? 0 : 2 * costOf(low)}};
  for (unsigned position = 1; position <= limbs; ++position) {
    ByBorrow next;
    for (const unsigned borrowed : {0, 1})
      for (const unsigned borrows : {0, 1}) {
        const mpz_class word = (n >> position * wordBits) % radix + borrowed - borrows * radix;
        if (!best[borrowed] || abs(word) == radix)
          continue;
        Spelling spelling = *best[borrowed];
        if (word != 0) {
          spelling.words.push_back({position, word < 0, asWord(abs(word))});

          spelling.cost += costOf(spelling.words.back().magnitude);
        }
        if (!next[borrows] || spelling.cost < next[borrows]->cost)
          next[borrows] = std::move(spelling);
      }
    best = std::move(next);
  }
  words = best[0].value().words;
  cost = best[0].value().cost;
}

std::vector<SignedWord> SparseModulus::wordsIn(unsigned column) const {
  std::vector<SignedWord> present;
  for (const SignedWord &word : words)
    if (word.position <= column && column < word.position + limbs)
      present.push_back(word);
  return present;
}

std::uint64_t SparseModulus::limb(unsigned i) const {
  return asWord((n >> i * wordBits) % (mpz_class(1) << wordBits));
}

std::optional<SparseModulus> sparseModulusOf(const KernelRequest &request, unsigned wordBits,
                                             unsigned limbs, const SparseModulus::Cost &costOf,
                                             unsigned budget) {
  if (!request.fixedModulus || request.optimize != Optimize::Speed ||
      request.modulusBits > mostSparseBits || mpz_even_p(request.fixedModulus->get_mpz_t()) ||
      bitLength(*request.fixedModulus) > request.modulusBits)
    return std::nullopt;
  SparseModulus sparse(*request.fixedModulus, wordBits, limbs, costOf);
  return sparse.cost <= budget ? std::optional(std::move(sparse)) : std::nullopt;
}

} // namespace atomc::target
