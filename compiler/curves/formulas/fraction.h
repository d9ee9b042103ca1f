#pragma once

#include "curves/formulas/expression.h"

namespace atomc::formulas {

/// A quotient of expressions. The denominator is kept as its factors, so that a sum needs only
/// their least common multiple.
class Fraction {
public:
  Fraction() = default;
  explicit Fraction(Expression numerator) : numerator_(std::move(numerator)) {}
  static Fraction constant(const mpz_class &value) { return Fraction(Expression::constant(value)); }

  /// It is zero exactly if this is.
  const Expression &numerator() const { return numerator_; }

  Fraction operator+(const Fraction &other) const { return combine(other, false); }
  Fraction operator-(const Fraction &other) const { return combine(other, true); }
  Fraction operator-() const { return Fraction() - *this; }
  Fraction operator*(const Fraction &other) const;
  Fraction power(unsigned exponent) const;
  /// The caller shows that the numerator is not zero.
  Fraction reciprocal() const;

private:
  struct Factor {
    Expression value;
    unsigned exponent = 0;
  };

  Fraction combine(const Fraction &other, bool subtract) const;
  unsigned exponentOf(const Expression &factor) const;
  void multiplyDenominator(const Expression &factor, unsigned exponent);

  Expression numerator_;
  std::vector<Factor> denominator_;
};

} // namespace atomc::formulas
