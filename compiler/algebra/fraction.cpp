#include "algebra/fraction.h"

#include "support/deadline.h"

#include <algorithm>

namespace atomc::algebra {
namespace {

using Factors = Fraction::Factors;

/// Repeated squaring must not make an exponent wrap around.
unsigned checkedExponent(const mpz_class &exponent) {
  if (!exponent.fits_sint_p())
    throw GaveUp("its denominators grow too large");
  return exponent.get_ui();
}

/// The factors of `all` that are left after those of `some`.
Factors without(Factors all, const Factors &some) {
  for (const auto &[factor, exponent] : some)
    if (all.contains(factor))
      all[factor] -= std::min(all[factor], exponent);
  std::erase_if(all, [](const auto &entry) { return entry.second == 0; });
  return all;
}

Expression timesFactors(Expression product, const Factors &factors) {
  for (const auto &[factor, exponent] : factors)
    product = product * factor.power(exponent);
  return product;
}

Factors together(Factors product, const Factors &factors) {
  for (const auto &[factor, exponent] : factors)
    product[factor] = checkedExponent(mpz_class(product[factor]) + exponent);
  return product;
}

Fraction overCommonDenominator(const Fraction &a, const Fraction &b, bool subtract) {
  const Factors missing = without(b.denominator, a.denominator);
  const Expression left = timesFactors(a.numerator, missing);
  const Expression right = timesFactors(b.numerator, without(a.denominator, b.denominator));
  return {subtract ? left - right : left + right, together(a.denominator, missing)};
}

} // namespace

Fraction Fraction::power(long exponent) const {
  if (exponent <= 0)
    return exponent == 0 ? integer(1) : (integer(1) / *this).power(-exponent);
  Fraction result{numerator.power(checkedExponent(exponent)), denominator};
  for (auto &[factor, count] : result.denominator)
    count = checkedExponent(mpz_class(count) * exponent);
  return result;
}

std::vector<Expression> Fraction::parts() const {
  std::vector<Expression> all{numerator};
  for (const auto &[factor, exponent] : denominator)
    all.push_back(factor);
  return all;
}

Fraction operator+(const Fraction &a, const Fraction &b) {
  return overCommonDenominator(a, b, false);
}

Fraction operator-(const Fraction &a, const Fraction &b) {
  return overCommonDenominator(a, b, true);
}

Fraction operator*(const Fraction &a, const Fraction &b) {
  return {a.numerator * b.numerator, together(a.denominator, b.denominator)};
}

Fraction operator/(const Fraction &a, const Fraction &b) {
  return {timesFactors(a.numerator, without(b.denominator, a.denominator)),
          together(without(a.denominator, b.denominator), {{b.numerator, 1}})};
}

} // namespace atomc::algebra
