#pragma once

#include "check/correct/algebra/divisors.h"
#include "check/correct/algebra/translator.h"
#include "check/correct/signature.h"

namespace atomc::audit::exact {

/// Assumes and proves the formulas of contracts, about the words of one run.
class Logic {
public:
  Logic(Oracle &oracle, const std::string &title)
      : prover_(equations_, oracle, title), translator_(equations_, prover_) {}

  /// Takes the formula for true. `unknowns` are the names that it may determine, in the order in
  /// which it does; nothing has been asked about their words yet. What it cannot use is dropped.
  void assume(const Formula &formula, const Words &words, const std::vector<std::string> &unknowns);
  /// Before an input is assumed anything of: has the samples of a word that it equals guide the
  /// search.
  void sampleLike(Word input, Word word);
  /// Makes this word the n of congruences, if it is known to be odd.
  void setModulus(Word word);
  /// Gives a conjunct that it cannot prove, if there is one. The ranges of the words that
  /// `outputs` names may be needed.
  std::optional<Formula> unproved(const Formula &formula, const Words &words,
                                  const std::vector<std::string> &outputs = {});

private:
  void introduce(const Formula &formula, const Words &words,
                 const std::vector<std::string> &unknowns);
  void assumeConjunct(const Formula &conjunct, const Subject &subject, const Words &words);
  void assumeRemainder(unsigned atom, const Polynomial &dividend, unsigned bits);
  void assumeResidue(unsigned atom, const Dyadic &value, const Polynomial &modulus);
  void assumeBelow(unsigned atom, const Polynomial &bound);
  bool proves(const Formula &conjunct, const Words &words);
  bool provesEqualBy(const Formula &conjunct, const Words &words);
  bool provesCongruent(const Dyadic &difference, const Polynomial &modulus);
  Polynomial isCongruent(const Dyadic &difference);
  Dyadic valueOf(const Formula &formula, const Words &words);
  Dyadic valueByDivisors(const Formula &formula, const Words &words);
  Polynomial integerOf(const Formula &formula, const Words &words);
  Polynomial atLeastZero(const Polynomial &value);

  Equations equations_;
  Prover prover_;
  Translator translator_;
  Divisors divisors_{equations_};
  /// Whether the formula at hand is assumed, and not claimed.
  bool assumes_ = false;
  /// The numbers that have been compared with zero, and the bit for each.
  std::vector<std::pair<Polynomial, Polynomial>> zeroTests_;
};

} // namespace atomc::audit::exact
