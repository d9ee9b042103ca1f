#include "verify/integer_polynomial.h"

#include "eval/choices.h"

#include <algorithm>

namespace atomc::verify {
namespace {

using IntegerTerm = std::pair<const IntegerPolynomial::Monomial, mpz_class>;

constexpr std::size_t maxProductTerms = 1 << 16;
constexpr std::size_t maxMonomialDegree = 256;
constexpr unsigned maxDivisionSteps = 512;
constexpr unsigned maxDivisions = 512;

void addTerm(IntegerPolynomial &sum, const IntegerPolynomial::Monomial &monomial,
             const mpz_class &coefficient) {
  mpz_class &total = sum.terms[monomial];
  total += coefficient;
  if (total == 0)
    sum.terms.erase(monomial);
}

/// The quotient of the first term of `dividend` that `divisor` divides.
std::optional<IntegerPolynomial> firstQuotient(const IntegerPolynomial &dividend,
                                               const IntegerTerm &divisor) {
  for (const auto &[monomial, coefficient] : dividend.terms)
    if (std::ranges::includes(monomial, divisor.first) && coefficient % divisor.second == 0) {
      IntegerPolynomial::Monomial rest;
      std::ranges::set_difference(monomial, divisor.first, std::back_inserter(rest));
      return IntegerPolynomial{{{rest, coefficient / divisor.second}}};
    }
  return std::nullopt;
}

/// Rewrites by one leading term of each relation. That need not end, so the steps are counted.
std::optional<std::vector<IntegerPolynomial>>
divideBy(IntegerPolynomial rest, const std::vector<IntegerPolynomial> &relations,
         const std::vector<const IntegerTerm *> &leads) {
  std::vector<IntegerPolynomial> cofactors(relations.size());
  for (unsigned step = 0; step < maxDivisionSteps && !rest.terms.empty(); ++step) {
    std::optional<IntegerPolynomial> quotient;
    std::size_t at = 0;
    while (at < leads.size() && !(leads[at] && (quotient = firstQuotient(rest, *leads[at]))))
      ++at;
    if (!quotient)
      break;
    rest = rest - *quotient * relations[at];
    cofactors[at] = cofactors[at] + *quotient;
  }
  return rest.terms.empty() ? std::optional(cofactors) : std::nullopt;
}

} // namespace

IntegerPolynomial IntegerPolynomial::constant(const mpz_class &value) {
  IntegerPolynomial result;
  addTerm(result, {}, value);
  return result;
}

IntegerPolynomial IntegerPolynomial::operator+(const IntegerPolynomial &other) const {
  IntegerPolynomial sum = *this;
  for (const auto &[monomial, coefficient] : other.terms)
    addTerm(sum, monomial, coefficient);
  return sum;
}

IntegerPolynomial IntegerPolynomial::operator-(const IntegerPolynomial &other) const {
  return *this + constant(-1) * other;
}

IntegerPolynomial IntegerPolynomial::operator*(const IntegerPolynomial &other) const {
  if (terms.size() * other.terms.size() > maxProductTerms)
    throw GaveUp("an exponent has too many terms");
  IntegerPolynomial product;
  for (const auto &[a, aCoefficient] : terms)
    for (const auto &[b, bCoefficient] : other.terms) {
      Monomial monomial;
      std::ranges::merge(a, b, std::back_inserter(monomial));
      const mpz_class coefficient = aCoefficient * bCoefficient;
      if (monomial.size() > maxMonomialDegree || mpz_size(coefficient.get_mpz_t()) > 1 << 13)
        throw GaveUp("an exponent has too high a degree");
      addTerm(product, monomial, coefficient);
    }
  return product;
}

std::optional<std::vector<IntegerPolynomial>>
findCofactors(const IntegerPolynomial &goal, const std::vector<IntegerPolynomial> &relations,
              const Deadline &deadline) {
  eval::Choices choices;
  unsigned divisions = 0;
  do {
    deadline.enforce();
    std::vector<const IntegerTerm *> leads;
    for (const IntegerPolynomial &relation : relations) {
      // The first choice is the term of the highest degree, with the earliest variables.
      std::multimap<std::size_t, const IntegerTerm *, std::greater<>> byDegree;
      for (const IntegerTerm &term : relation.terms)
        if (!term.first.empty())
          byDegree.emplace(term.first.size(), &term);
      leads.push_back(byDegree.empty()
                          ? nullptr
                          : std::next(byDegree.begin(), choices.choose(byDegree.size()))->second);
    }
    try {
      if (auto cofactors = divideBy(goal, relations, leads))
        return cofactors;
    } catch (const GaveUp &) {
      continue;
    }
  } while (++divisions < maxDivisions && choices.next());
  return std::nullopt;
}

} // namespace atomc::verify
