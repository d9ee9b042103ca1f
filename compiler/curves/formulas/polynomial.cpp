#include "curves/formulas/polynomial.h"

#include "support/deadline.h"
#include "support/formula.h"
#include "support/number.h"

#include <algorithm>
#include <map>

namespace atomc::formulas {
namespace {

using Monomial = Polynomial::Monomial;

/// Exponents stay below 128, so this bit of each shows a sum that is too large, or a negative
/// difference.
constexpr Monomial spareBits = ~Monomial(0) / 0xff * 0x80;
constexpr std::size_t maxTermProducts = 1 << 22;
constexpr unsigned maxCoefficientBits = 1 << 14;

[[noreturn]] void giveUpOnSize() {
  throw GaveUp("its polynomials grow too large");
}

Monomial monomialProduct(Monomial a, Monomial b) {
  if ((a + b) & spareBits)
    giveUpOnSize();
  return a + b;
}

bool monomialDivides(Monomial divisor, Monomial multiple) {
  return (((multiple | spareBits) - divisor) & spareBits) == spareBits;
}

} // namespace

Polynomial::Polynomial(const mpz_class &constant) {
  if (constant != 0)
    terms_.push_back({0, constant});
}

Polynomial Polynomial::variable(unsigned variable, unsigned exponent) {
  if (variable >= maxVariables || exponent >= 0x80)
    giveUpOnSize();
  Polynomial power(1);
  power.terms_.front().monomial = Monomial(exponent) << (8 * variable);
  return power;
}

unsigned Polynomial::degreeIn(unsigned variable) const {
  unsigned degree = 0;
  for (const Term &term : terms_)
    degree = std::max(degree, exponentOf(term.monomial, variable));
  return degree;
}

Polynomial Polynomial::coefficientOf(unsigned variable, unsigned exponent) const {
  Polynomial result;
  for (const Term &term : terms_)
    if (exponentOf(term.monomial, variable) == exponent)
      result.terms_.push_back(
          {term.monomial - (Monomial(exponent) << (8 * variable)), term.coefficient});
  return result;
}

mpz_class Polynomial::content() const {
  mpz_class common;
  for (const Term &term : terms_)
    common = gcd(common, term.coefficient);
  return !isZero() && terms_.front().coefficient < 0 ? mpz_class(-common) : common;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum;
  sum.terms_.reserve(terms_.size() + other.terms_.size());
  auto left = terms_.begin(), right = other.terms_.begin();
  while (left != terms_.end() && right != other.terms_.end()) {
    if (left->monomial != right->monomial) {
      sum.terms_.push_back(left->monomial > right->monomial ? *left++ : *right++);
      continue;
    }
    if (mpz_class coefficient = left->coefficient + right->coefficient; coefficient != 0)
      sum.terms_.push_back({left->monomial, std::move(coefficient)});
    ++left;
    ++right;
  }
  sum.terms_.insert(sum.terms_.end(), left, terms_.end());
  sum.terms_.insert(sum.terms_.end(), right, other.terms_.end());
  return sum;
}

Polynomial Polynomial::operator-() const {
  Polynomial negative = *this;
  for (Term &term : negative.terms_)
    term.coefficient = -term.coefficient;
  return negative;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  if (terms_.size() * other.terms_.size() > maxTermProducts)
    giveUpOnSize();
  std::map<Monomial, mpz_class, std::greater<>> sums;
  for (const Term &left : terms_)
    for (const Term &right : other.terms_)
      mpz_addmul(sums[monomialProduct(left.monomial, right.monomial)].get_mpz_t(),
                 left.coefficient.get_mpz_t(), right.coefficient.get_mpz_t());
  Polynomial product;
  product.terms_.reserve(sums.size());
  for (auto &[monomial, coefficient] : sums) {
    if (bitLength(coefficient) > maxCoefficientBits)
      giveUpOnSize();
    if (coefficient != 0)
      product.terms_.push_back({monomial, std::move(coefficient)});
  }
  return product;
}

Polynomial Polynomial::modTwo() const {
  Polynomial result;
  for (const Term &term : terms_)
    if (mpz_odd_p(term.coefficient.get_mpz_t()))
      result.terms_.push_back({term.monomial, 1});
  return result;
}

std::optional<Polynomial> Polynomial::dividedBy(const Polynomial &divisor, bool moduloTwo) const {
  if (divisor.isZero())
    return std::nullopt;
  for (unsigned variable = 0; variable < maxVariables && !isZero(); ++variable)
    if (divisor.degreeIn(variable) > degreeIn(variable))
      return std::nullopt;
  std::map<Monomial, mpz_class, std::greater<>> rest;
  for (const Term &term : terms_)
    rest.emplace_hint(rest.end(), term.monomial, term.coefficient);
  const Term &lead = divisor.terms_.front();
  Polynomial quotient;
  while (!rest.empty()) {
    const auto &[monomial, coefficient] = *rest.begin();
    if (!monomialDivides(lead.monomial, monomial) || coefficient % lead.coefficient != 0)
      return std::nullopt;
    if (quotient.terms_.size() * divisor.terms_.size() > maxTermProducts)
      giveUpOnSize();
    quotient.terms_.push_back({monomial - lead.monomial, coefficient / lead.coefficient});
    const Term &factor = quotient.terms_.back();
    for (const Term &term : divisor.terms_) {
      const auto place = rest.try_emplace(monomialProduct(factor.monomial, term.monomial)).first;
      place->second -= factor.coefficient * term.coefficient;
      if (moduloTwo)
        place->second &= 1;
      if (place->second == 0)
        rest.erase(place);
    }
  }
  return quotient;
}

mpz_class Polynomial::evaluate(const curves::Field &field,
                               std::span<const mpz_class> values) const {
  mpz_class sum;
  for (const Term &term : terms_) {
    mpz_class product = field.integer(term.coefficient);
    for (unsigned variable = 0; variable < maxVariables; ++variable)
      if (const unsigned exponent = exponentOf(term.monomial, variable))
        product = field.multiply(product, field.power(values[variable], exponent));
    sum = field.add(sum, product);
  }
  return sum;
}

std::string Polynomial::text(std::span<const std::string> names) const {
  std::vector<std::pair<mpq_class, std::string>> parts;
  for (const Term &term : terms_) {
    std::string product;
    for (unsigned variable = maxVariables; variable-- > 0;)
      if (const unsigned exponent = exponentOf(term.monomial, variable))
        product += (product.empty() ? "" : " ") + names[variable] +
                   (exponent > 1 ? '^' + std::to_string(exponent) : "");
    parts.emplace_back(term.coefficient, product);
  }
  return sumText(parts, " ");
}

} // namespace atomc::formulas
