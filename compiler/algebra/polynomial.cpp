#include "algebra/polynomial.h"

#include "support/deadline.h"
#include "support/formula.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <unordered_map>

namespace atomc::algebra {
namespace {

using Monomial = Polynomial::Monomial;
using Power = Polynomial::Power;

/// What a Power has room for.
constexpr unsigned maxVariables = 1 << 24;
/// Z3 writes a power out as a product, and is lost well before this.
constexpr unsigned maxExponent = 127;
/// No deadline interrupts an operation, so these keep one to seconds: the products of two terms,
/// the limbs of one such product, and the limbs of them all.
constexpr std::size_t maxTermProducts = 1 << 22;
constexpr std::size_t maxCoefficientLimbs = 1 << 13;
constexpr std::size_t maxProductLimbs = 1 << 26;

void giveUpOnSizeIf(bool tooLarge) {
  if (tooLarge)
    throw GaveUp("its polynomials grow too large");
}

unsigned exponentIn(const Monomial &monomial, unsigned variable) {
  for (const Power power : monomial)
    if (power.variable <= variable)
      return power.variable == variable ? power.exponent : 0;
  return 0;
}

struct MonomialHash {
  std::size_t operator()(const Monomial &monomial) const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char *>(monomial.data()), monomial.size_in_bytes()});
  }
};

std::size_t widestCoefficient(const Polynomial &polynomial) {
  std::size_t limbs = 0;
  for (const Polynomial::Term &term : polynomial.terms())
    limbs = std::max(limbs, mpz_size(term.coefficient.get_mpz_t()));
  return limbs;
}

} // namespace

std::optional<Polynomial::Term> Polynomial::Term::dividedBy(const Term &divisor) const {
  for (const Power power : divisor.monomial)
    if (exponentIn(monomial, power.variable) < power.exponent)
      return std::nullopt;
  if (coefficient % divisor.coefficient != 0)
    return std::nullopt;
  Term quotient{{}, coefficient / divisor.coefficient};
  for (const Power power : monomial)
    if (const unsigned rest = power.exponent - exponentIn(divisor.monomial, power.variable))
      quotient.monomial.push_back({power.variable, rest});
  return quotient;
}

Polynomial::Polynomial(Term term) {
  if (term.coefficient != 0)
    terms_.push_back(std::move(term));
}

Polynomial::Polynomial(std::vector<Term> terms) {
  std::ranges::sort(terms, std::greater<>(), &Term::monomial);
  for (Term &term : terms)
    if (!terms_.empty() && terms_.back().monomial == term.monomial)
      terms_.back().coefficient += term.coefficient;
    else
      terms_.push_back(std::move(term));
  std::erase_if(terms_, [](const Term &term) { return term.coefficient == 0; });
}

Monomial Polynomial::product(const Monomial &a, const Monomial &b) {
  Monomial both;
  const auto *next = b.begin();
  for (Power power : a) {
    for (; next != b.end() && next->variable > power.variable; ++next)
      both.push_back(*next);
    if (next != b.end() && next->variable == power.variable)
      power.exponent += next++->exponent;
    giveUpOnSizeIf(power.exponent > maxExponent);
    both.push_back(power);
  }
  both.append(next, b.end());
  return both;
}

Polynomial Polynomial::variable(unsigned variable, unsigned exponent) {
  giveUpOnSizeIf(variable >= maxVariables || exponent > maxExponent);
  return Polynomial(Term{Monomial(exponent > 0 ? 1 : 0, {variable, exponent}), 1});
}

unsigned Polynomial::variableCount() const {
  return isZero() || terms_[0].monomial.empty() ? 0 : terms_[0].monomial[0].variable + 1;
}

unsigned Polynomial::degreeIn(unsigned variable) const {
  unsigned degree = 0;
  for (const Term &term : terms_)
    degree = std::max(degree, exponentIn(term.monomial, variable));
  return degree;
}

Polynomial Polynomial::coefficientOf(unsigned variable, unsigned exponent) const {
  Polynomial result;
  for (const Term &term : terms_)
    if (exponentIn(term.monomial, variable) == exponent)
      llvm::erase(result.terms_.emplace_back(term).monomial, Power{variable, exponent});
  return result;
}

mpz_class Polynomial::content() const {
  mpz_class common;
  for (const Term &term : terms_)
    common = gcd(common, term.coefficient);
  return !isZero() && terms_.front().coefficient < 0 ? mpz_class(-common) : common;
}

Polynomial Polynomial::plus(int sign, const Polynomial &other) const {
  Polynomial sum;
  sum.terms_.reserve(terms_.size() + other.terms_.size());
  auto mine = terms_.begin();
  for (const Term &term : other.terms_) {
    for (; mine != terms_.end() && mine->monomial > term.monomial; ++mine)
      sum.terms_.push_back(*mine);
    mpz_class total = sign * term.coefficient;
    if (mine != terms_.end() && mine->monomial == term.monomial)
      total += mine++->coefficient;
    if (total != 0)
      sum.terms_.push_back({term.monomial, std::move(total)});
  }
  sum.terms_.insert(sum.terms_.end(), mine, terms_.end());
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  const std::size_t products = terms_.size() * other.terms_.size();
  const std::size_t limbs = widestCoefficient(*this) + widestCoefficient(other);
  giveUpOnSizeIf(products > maxTermProducts || limbs > maxCoefficientLimbs ||
                 products * limbs > maxProductLimbs);
  std::unordered_map<Monomial, mpz_class, MonomialHash> sums;
  for (const Term &left : terms_)
    for (const Term &right : other.terms_)
      mpz_addmul(sums[Polynomial::product(left.monomial, right.monomial)].get_mpz_t(),
                 left.coefficient.get_mpz_t(), right.coefficient.get_mpz_t());
  // Pointers are quicker to sort than terms.
  std::vector<std::pair<const Monomial, mpz_class> *> sorted;
  for (auto &sum : sums)
    if (sum.second != 0)
      sorted.push_back(&sum);
  std::ranges::sort(sorted, [](const auto *a, const auto *b) { return a->first > b->first; });
  Polynomial product;
  product.terms_.reserve(sorted.size());
  for (auto *sum : sorted)
    product.terms_.push_back({sum->first, std::move(sum->second)});
  return product;
}

Polynomial Polynomial::operator*(const mpz_class &factor) const {
  Polynomial scaled = factor == 0 ? Polynomial() : *this;
  for (Term &term : scaled.terms_)
    term.coefficient *= factor;
  return scaled;
}

Polynomial Polynomial::modTwo() const {
  Polynomial result;
  for (const Term &term : terms_)
    if (mpz_odd_p(term.coefficient.get_mpz_t()))
      result.terms_.push_back({term.monomial, 1});
  return result;
}

std::optional<Polynomial> Polynomial::dividedBy(const Polynomial &divisor, bool moduloTwo) const {
  // The first and last terms of a product are those of its factors, multiplied.
  if (divisor.isZero() || (!isZero() && !(terms_.front().dividedBy(divisor.terms_.front()) &&
                                          terms_.back().dividedBy(divisor.terms_.back()))))
    return std::nullopt;
  for (unsigned variable = 0; variable < divisor.variableCount() && !isZero(); ++variable)
    if (const unsigned degree = divisor.degreeIn(variable); degree && degree > degreeIn(variable))
      return std::nullopt;
  std::map<Monomial, mpz_class, std::greater<>> rest;
  for (const Term &term : terms_)
    rest.emplace_hint(rest.end(), term.monomial, term.coefficient);
  Polynomial quotient;
  while (!rest.empty()) {
    const std::optional<Term> factor =
        Term{rest.begin()->first, rest.begin()->second}.dividedBy(divisor.terms_.front());
    if (!factor)
      return std::nullopt;
    giveUpOnSizeIf(quotient.terms_.size() * divisor.terms_.size() > maxTermProducts);
    quotient.terms_.push_back(*factor);
    for (const Term &term : divisor.terms_) {
      const auto place =
          rest.try_emplace(Polynomial::product(factor->monomial, term.monomial)).first;
      place->second -= factor->coefficient * term.coefficient;
      if (moduloTwo)
        place->second &= 1;
      if (place->second == 0)
        rest.erase(place);
    }
  }
  return quotient;
}

std::string Polynomial::text(std::span<const std::string> names) const {
  std::vector<std::pair<mpq_class, std::string>> parts;
  for (const Term &term : terms_) {
    std::string product;
    for (const Power power : term.monomial)
      product += (product.empty() ? "" : " ") + names[power.variable] +
                 (power.exponent > 1 ? '^' + std::to_string(power.exponent) : "");
    parts.emplace_back(term.coefficient, product);
  }
  return sumText(parts, " ");
}

} // namespace atomc::algebra
