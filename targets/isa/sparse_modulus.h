#pragma once

#include "targets/isa/instruction_set.h"

#include <functional>

namespace atomc::target {

/// A signed word of a modulus.
struct SignedWord {
  unsigned position = 0;
  bool negative = false;
  std::uint64_t magnitude = 0;
};

/// An odd n as the sum of its `words`, less `low`. Most primes of curves have very few such words,
/// and Montgomery's reduction then takes little more than one pass over the product.
///
/// In column k of the reduction, each word at position j adds itself times q[k - j]. In the low
/// half q[k] is then the column's value times `inverse`, and subtracting q[k] * low clears it.
struct SparseModulus {
  /// What a word of that magnitude costs for each limb of the quotient.
  using Cost = std::function<unsigned(std::uint64_t magnitude)>;

  /// The cheapest form of an n that fits `limbs` words.
  SparseModulus(const mpz_class &n, unsigned wordBits, unsigned limbs, const Cost &costOf);

  /// Those that have a part in a column.
  std::vector<SignedWord> wordsIn(unsigned column) const;
  /// The plain word i of n.
  std::uint64_t limb(unsigned i) const;

  mpz_class n;
  unsigned wordBits = 0;
  unsigned limbs = 0;
  /// Odd, and its inverse modulo a word.
  std::uint64_t low = 0;
  std::uint64_t inverse = 0;
  /// From position 1 up to `limbs`.
  std::vector<SignedWord> words;
  /// Of the words, and twice that of `low` unless it is 1.
  unsigned cost = 0;
};

/// The form of the request's modulus, if it has one, asks for speed, is short enough for unrolled
/// code and costs at most `budget`.
std::optional<SparseModulus> sparseModulusOf(const KernelRequest &request, unsigned wordBits,
                                             unsigned limbs, const SparseModulus::Cost &costOf,
                                             unsigned budget);

} // namespace atomc::target
