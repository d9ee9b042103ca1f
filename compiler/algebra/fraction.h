#pragma once

#include "algebra/expression.h"

namespace atomc::algebra {

/// A quotient of expressions. The denominator stays a product, so that a sum needs only the least
/// common multiple of the factors, and no gcd.
///
/// Each factor of a denominator is the numerator of something that was divided by. So wherever no
/// divisor is zero, a fraction has its value, and that is zero exactly if the numerator is.
struct Fraction {
  using Factors = std::map<Expression, unsigned>;

  Expression numerator;
  /// With their exponents.
  Factors denominator;

  Fraction(Expression whole = {}, Factors factors = {})
      : numerator(whole), denominator(std::move(factors)) {}

  /// A constant of the same graph.
  Fraction integer(const mpz_class &value) const { return numerator.integer(value); }
  /// The exponent may be negative, which divides.
  Fraction power(long exponent) const;
  /// The numerator, then each factor.
  std::vector<Expression> parts() const;

  auto operator<=>(const Fraction &) const = default;
};

Fraction operator+(const Fraction &a, const Fraction &b);
Fraction operator-(const Fraction &a, const Fraction &b);
Fraction operator*(const Fraction &a, const Fraction &b);
/// The caller shows that the divisor is not zero.
Fraction operator/(const Fraction &a, const Fraction &b);
inline Fraction operator-(const Fraction &a) {
  return {-a.numerator, a.denominator};
}

} // namespace atomc::algebra
