#pragma once

#include "check/correct/algebra/word_bits.h"
#include "check/correct/signature.h"

#include <tuple>

namespace atomc::audit::exact {

/// What Logic does, bit by bit. That suits the arithmetic of a binary field, and no product of
/// integers.
class BitLogic {
public:
  explicit BitLogic(const Deadline &deadline) : forms_(deadline) {}

  /// Takes the formula for true. It uses the conjuncts that give bits of a name, and drops the
  /// rest. Any name may be determined, so it need not be told the unknowns.
  void assume(const Formula &formula, const Words &words,
              const std::vector<std::string> &unknowns = {});
  /// Gives a conjunct that it cannot prove, if there is one.
  std::optional<Formula> unproved(const Formula &formula, const Words &words);

private:
  using Bit = BitForms::Bit;
  /// A natural number, the lowest bit first.
  using Number = std::vector<Bit>;

  Number valueOf(const Formula &formula, const Words &words);
  Number remainderOf(const Formula &formula, unsigned width, const Words &words);
  Number productOf(const Number &a, const Number &b, const mpz_class &polynomial);
  Number inverseOf(const Number &value, const mpz_class &polynomial);
  Number sumOf(Number a, const Number &b);
  Bit conditionOf(const Formula &formula, const Words &words);
  /// Bits that are all 0 just if the comparison holds. Nothing for any other formula.
  std::optional<Number> violationsOf(const Formula &formula, const Words &words);

  BitForms forms_;
  WordBits bits_{forms_};
  /// Each with the number that it inverts, and the polynomial.
  std::vector<std::tuple<Number, Number, mpz_class>> inverses_;
};

} // namespace atomc::audit::exact
