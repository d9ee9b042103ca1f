#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

/// Products in GF(2^m) as lists of steps on words, which each target spells in its own assembly.
namespace atomc::target {

struct BinaryPolynomial {
  explicit BinaryPolynomial(const mpz_class &coefficients);

  /// The quotient q of a product starts as its part above x^m. Each pass adds to q the sum of q
  /// shifted down by each of these distances.
  std::vector<std::vector<unsigned>> quotientPasses() const;

  unsigned degree = 0;
  /// The other exponents, from 0 up.
  std::vector<unsigned> lowTerms;
};

/// A word of an operand, of the result, or of the kernel's scratch space.
struct WordPlace {
  enum Area { A, B, Result, Scratch } area = Scratch;
  unsigned index = 0;

  WordPlace operator+(unsigned more) const { return {area, index + more}; }
  bool operator==(const WordPlace &) const = default;
};

struct ShiftedWord {
  WordPlace from;
  /// Up if positive and down if negative, by less than a word.
  int shift = 0;
};

struct BinaryStep {
  enum Kind {
    /// `to` = the exclusive or of the terms, of which those from one place are neighbours.
    Sum,
    /// The two words at `to` = the square of the one term.
    Square,
    /// The two blocks at `leafProduct` = the product of the blocks at `leafA` and `leafB`.
    Leaf
  } kind = Sum;
  WordPlace to;
  std::vector<ShiftedWord> terms;
  /// For the top word of the result: the bits to keep.
  std::optional<std::uint64_t> mask;
};

/// The operands are read before the result is written, and the result is written once, in order.
/// Only a sum of one unshifted term reads b.
class BinaryPlan {
public:
  /// An element has `limbs` words, some of which may be padding. A leaf multiplies blocks of at
  /// most `mostBlockWords`.
  BinaryPlan(const mpz_class &polynomial, unsigned wordBits, unsigned limbs,
             unsigned mostBlockWords = 1);

  std::vector<BinaryStep> multiplication() const;
  std::vector<BinaryStep> squaring() const;
  /// The end of both: from the `2 * words` words at `product` to the result.
  std::vector<BinaryStep> reduction() const;

  const BinaryPolynomial polynomial;
  const unsigned wordBits, limbs;
  /// Those that an element uses.
  const unsigned words;
  const unsigned blocks, blockWords;
  const WordPlace leafA, leafB, leafProduct, product;
  /// Copies of the operands. The quotient later takes the place of the first.
  const WordPlace copyOfA, copyOfB;
  const unsigned scratchWords;

private:
  void addShifted(std::vector<ShiftedWord> &terms, WordPlace number, unsigned count, unsigned word,
                  int shift) const;
  void addLeaf(std::vector<BinaryStep> &steps, unsigned i, unsigned j) const;
};

} // namespace atomc::target
