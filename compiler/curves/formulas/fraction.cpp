#include "curves/formulas/fraction.h"

#include "support/deadline.h"

namespace atomc::formulas {

unsigned Fraction::exponentOf(const Expression &factor) const {
  for (const Factor &known : denominator_)
    if (known.value.identity() == factor.identity())
      return known.exponent;
  return 0;
}

void Fraction::multiplyDenominator(const Expression &factor, unsigned exponent) {
  constexpr unsigned maxExponent = 128;
  if (exponentOf(factor) + exponent > maxExponent)
    throw GaveUp("its denominators grow too large");
  for (Factor &known : denominator_)
    if (known.value.identity() == factor.identity()) {
      known.exponent += exponent;
      return;
    }
  denominator_.push_back({factor, exponent});
}

Fraction Fraction::combine(const Fraction &other, bool subtract) const {
  Fraction result = *this;
  for (const auto &[factor, exponent] : other.denominator_)
    if (exponent > exponentOf(factor))
      result.multiplyDenominator(factor, exponent - exponentOf(factor));
  Expression left = numerator_, right = other.numerator_;
  for (const auto &[factor, exponent] : result.denominator_) {
    left = left * factor.power(exponent - exponentOf(factor));
    right = right * factor.power(exponent - other.exponentOf(factor));
  }
  result.numerator_ = subtract ? left - right : left + right;
  return result;
}

Fraction Fraction::operator*(const Fraction &other) const {
  Fraction product = *this;
  product.numerator_ = numerator_ * other.numerator_;
  for (const auto &[factor, exponent] : other.denominator_)
    product.multiplyDenominator(factor, exponent);
  return product;
}

Fraction Fraction::power(unsigned exponent) const {
  Fraction product = constant(1);
  for (unsigned i = 0; i < exponent; ++i)
    product = product * *this;
  return product;
}

Fraction Fraction::reciprocal() const {
  Fraction result = constant(1);
  for (const auto &[factor, exponent] : denominator_)
    result.numerator_ = result.numerator_ * factor.power(exponent);
  result.multiplyDenominator(numerator_, 1);
  return result;
}

} // namespace atomc::formulas
