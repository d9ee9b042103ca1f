#pragma once

#include "check/correct/algebra/digits.h"
#include "check/correct/algebra/prover.h"
#include "check/correct/terms.h"

#include <unordered_map>

namespace atomc::audit::exact {

/// An integer: a polynomial, and a range that may be narrower than its intervals give.
struct Value {
  Polynomial polynomial;
  Interval range;
};

/// Gives each word a polynomial that equals it in every run. What has none gets a new atom, which
/// may be any number of its width.
class Translator {
public:
  Translator(Equations &equations, Prover &prover) : equations_(equations), prover_(prover) {}

  Value valueOf(Word word);
  /// Gives an input its atom before anything has asked for it.
  void introduce(const Term &input, const Samples &samples);
  bool knows(const Term &term) const { return numbers_.contains(&term); }
  mpz_class randomBits(unsigned width) { return random_.get_z_bits(width); }

  Digits &digits() { return digits_; }

  /// A bit for whether a natural number is zero.
  Polynomial isZero(const Value &value);

private:
  /// A value that is also congruent, modulo the width of a register, to one of a narrower range.
  /// That is how a small negative number is followed. The first is `near` + 2^width `excess`.
  struct Signed {
    Value near;
    Polynomial excess;
  };

  struct Number {
    Value exact;
    /// For a sum, if it has such a form.
    std::optional<Signed> reduced;
    /// For a product whose low word is known: the rest.
    std::optional<Value> high;
    /// The atoms that `exact` and `reduced` are sliced from.
    std::optional<Polynomial> exactAtom, reducedAtom;
  };

  void translate(const Term &term);
  Value sliceOf(Word word);
  Value bitsOf(const Value &value, std::optional<Polynomial> &atom, unsigned from, unsigned width);
  Polynomial floorOf(Number &sum, unsigned width);
  Signed signedOf(Word word, unsigned width);
  Number sumOf(const Term &term);
  Value productOf(const Value &a, const Value &b);
  std::optional<Value> highAbove(const Term &product, const Value &value);
  Number logicOf(const Term &term);
  Value sumBehind(Word word);
  Polynomial isZeroWord(Word word);
  std::optional<Polynomial> bitOfMask(Word word, const Value &value, unsigned width);
  Value opaque(unsigned width, const Samples &samples);
  Value withRange(const Polynomial &polynomial, const Interval &range) const;

  Equations &equations_;
  Prover &prover_;
  Digits digits_{equations_};
  std::unordered_map<const Term *, Number> numbers_;
  std::map<std::pair<const Term *, Bits>, std::optional<Polynomial>> masks_;
  gmp_randclass random_{gmp_randinit_lc_2exp_size, 64};
};

} // namespace atomc::audit::exact
