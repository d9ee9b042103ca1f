#include "verify/operations/ideal.h"

#include "ir/integer_ops.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

namespace atomc::verify::operations {
namespace {

using algebra::Polynomial;

/// A basis need not be complete to be of use, and these keep the search for one to a moment.
constexpr unsigned maxReductionSteps = 2048;
constexpr unsigned maxReductionsPerGenerator = 48;
constexpr std::size_t maxBasisSize = 96;
constexpr std::size_t maxDerivedTerms = 48;
constexpr std::size_t maxCofactorTerms = 256;

Polynomial::Monomial leastCommonMultiple(const Polynomial::Monomial &a,
                                         const Polynomial::Monomial &b) {
  std::map<unsigned, unsigned, std::greater<>> exponents;
  for (const Polynomial::Power power : llvm::concat<const Polynomial::Power>(a, b))
    exponents[power.variable] = std::max<unsigned>(exponents[power.variable], power.exponent);
  Polynomial::Monomial both;
  for (const auto &[variable, exponent] : exponents)
    both.push_back({variable, exponent});
  return both;
}

bool isSmall(const Ideal::Combination &member) {
  return member.value.terms().size() <= maxDerivedTerms &&
         llvm::all_of(member.cofactors, [](const Polynomial &cofactor) {
           return cofactor.terms().size() <= maxCofactorTerms;
         });
}

/// The combinations in which the leading terms cancel, and leave the divisor of their coefficients.
void addCriticalPairs(const Ideal::Combination &a, const Ideal::Combination &b,
                      std::vector<Ideal::Combination> &pending) {
  const Polynomial::Term &left = a.value.terms().front();
  const Polynomial::Term &right = b.value.terms().front();
  const Polynomial::Monomial both = leastCommonMultiple(left.monomial, right.monomial);
  const auto combine = [&](const mpz_class &ofLeft, const mpz_class &ofRight) {
    Ideal::Combination sum;
    sum.subtract(Polynomial(Polynomial::Term{both, ofLeft}.dividedBy({left.monomial, 1}).value()),
                 a);
    sum.subtract(Polynomial(Polynomial::Term{both, ofRight}.dividedBy({right.monomial, 1}).value()),
                 b);
    if (isSmall(sum))
      pending.push_back(std::move(sum));
  };
  mpz_class common;
  mpz_class u;
  mpz_class v;
  mpz_gcdext(common.get_mpz_t(), u.get_mpz_t(), v.get_mpz_t(), left.coefficient.get_mpz_t(),
             right.coefficient.get_mpz_t());
  if (common != 1 || both.size() < left.monomial.size() + right.monomial.size())
    combine(right.coefficient / common, -left.coefficient / common);
  if (common != left.coefficient && common != right.coefficient)
    combine(u, v);
}

} // namespace

unsigned degreeOf(const algebra::Polynomial &polynomial) {
  unsigned most = 0;
  for (const Polynomial::Term &term : polynomial.terms()) {
    unsigned degree = 0;
    for (const Polynomial::Power power : term.monomial)
      degree += power.exponent;
    most = std::max(most, degree);
  }
  return most;
}

void Ideal::Combination::subtract(const Polynomial &factor, const Combination &other) {
  value = value - factor * other.value;
  cofactors.resize(std::max(cofactors.size(), other.cofactors.size()));
  for (std::size_t at = 0; at < other.cofactors.size(); ++at)
    if (!other.cofactors[at].isZero())
      cofactors[at] = cofactors[at] - factor * other.cofactors[at];
}

Ideal::Combination Ideal::reduce(Combination rest) const {
  std::size_t at = 0;
  for (unsigned steps = 0; at < rest.value.terms().size() && steps < maxReductionSteps;) {
    const Polynomial::Term term = rest.value.terms()[at];
    const bool reduced = llvm::any_of(basis_, [&](const Combination &member) {
      const Polynomial::Term &lead = member.value.terms().front();
      std::optional<Polynomial::Term> quotient = term.dividedBy({lead.monomial, 1});
      if (!quotient)
        return false;
      // It leaves the coefficient that is nearest to 0.
      quotient->coefficient = ir::applyBinary(
          ir::Op::Divide, term.coefficient + (lead.coefficient - 1) / 2, lead.coefficient);
      if (quotient->coefficient == 0)
        return false;
      rest.subtract(Polynomial(*quotient), member);
      return true;
    });
    if (reduced)
      ++steps;
    else
      ++at;
  }
  return rest;
}

void Ideal::insert(Combination member, std::vector<Combination> &pending) {
  if (member.value.terms().front().coefficient < 0)
    member.subtract(Polynomial(2), Combination(member));
  std::vector<Combination> kept;
  std::vector<Combination> displaced;
  for (Combination &other : basis_)
    if (other.value.terms().front().dividedBy(member.value.terms().front())) {
      displaced.push_back(std::move(other));
    } else {
      addCriticalPairs(member, other, pending);
      kept.push_back(std::move(other));
    }
  kept.push_back(std::move(member));
  basis_ = std::move(kept);
  for (Combination &other : displaced)
    if (Combination rest = reduce(std::move(other)); !rest.value.isZero() && isSmall(rest))
      insert(std::move(rest), pending);
}

void Ideal::add(const Polynomial &generator, const Deadline &deadline) {
  Combination given{generator, std::vector<Polynomial>(++generators_)};
  given.cofactors.back() = Polynomial(1);
  std::vector<Combination> pending{std::move(given)};
  for (unsigned count = 0; !pending.empty() && count < maxReductionsPerGenerator; ++count) {
    deadline.enforce();
    const auto next = std::ranges::min_element(pending, {}, [](const Combination &each) {
      return std::pair(degreeOf(each.value), each.value.terms().size());
    });
    Combination rest = reduce(std::move(*next));
    pending.erase(next);
    if (!rest.value.isZero() && (count == 0 || (isSmall(rest) && basis_.size() < maxBasisSize)))
      insert(std::move(rest), pending);
  }
}

} // namespace atomc::verify::operations
