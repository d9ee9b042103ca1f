#pragma once

#include "algebra/integers.h"
#include "check/correct/algebra/bit_forms.h"
#include "check/correct/terms.h"

#include <llvm/ADT/DenseMap.h>

namespace atomc::audit::exact {

/// Gives the bits of words as forms, and works out only those that are asked for.
///
/// A core with no carry-less product multiplies integers whose bits lie far apart. Bounds show that
/// no carry reaches a column of such a product, or of a sum of them. Its bit is then the parity of
/// that column. Where carries mix, as in a random generator, each bit is a new variable.
class WordBits {
public:
  using Bit = BitForms::Bit;

  explicit WordBits(BitForms &forms) : forms_(forms) {}

  Bit bitOf(Word word, unsigned index);
  /// The lowest first.
  std::vector<Bit> bitsOf(Word word);
  /// Takes for true that a bit of the word is this one. It has no effect once that was asked for.
  void define(Word word, unsigned index, Bit bit);

private:
  Bit compute(const Term &term, unsigned index);
  std::optional<Bit> carryInto(const Term &sum, unsigned index);
  bool takesNoCarry(const Term &term, unsigned index);
  algebra::Wide boundOf(Word word, unsigned width);
  llvm::ArrayRef<algebra::Wide> boundsOf(const Term &term);
  void boundProduct(const Term &product, std::vector<algebra::Wide> &bounds);
  void boundSum(const Term &sum, std::vector<algebra::Wide> &bounds);

  BitForms &forms_;
  llvm::DenseMap<std::pair<const Term *, unsigned>, Bit> bits_;
  /// For a sum or a product and each k: the most that its columns below k can add up to.
  std::map<const Term *, std::vector<algebra::Wide>> bounds_;
  unsigned depth_ = 0;
};

} // namespace atomc::audit::exact
