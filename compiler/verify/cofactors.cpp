#include "verify/cofactors.h"

#include "eval/choices.h"

#include <ranges>

namespace atomc::verify {
namespace {

using IntegerTerm = algebra::Polynomial::Term;

/// Rewriting need not end, and the choices of leading terms are exponentially many. These bound
/// the search to a moment.
constexpr unsigned maxDivisionSteps = 512;
constexpr unsigned maxDivisions = 512;

/// The first choice is the term of the highest degree, with the earliest variables.
const IntegerTerm *chooseLead(const algebra::Polynomial &relation, eval::Choices &choices) {
  std::map<std::pair<long, std::vector<unsigned>>, const IntegerTerm *> ranked;
  for (const IntegerTerm &term : relation.terms()) {
    std::vector<unsigned> factors;
    for (const algebra::Polynomial::Power power : std::views::reverse(term.monomial))
      factors.resize(factors.size() + power.exponent, power.variable);
    if (!factors.empty())
      ranked[{-std::ssize(factors), factors}] = &term;
  }
  return ranked.empty() ? nullptr
                        : std::next(ranked.begin(), choices.choose(ranked.size()))->second;
}

/// The quotient of the first term of `dividend` that `divisor` divides.
std::optional<algebra::Polynomial> firstQuotient(const algebra::Polynomial &dividend,
                                                 const IntegerTerm &divisor) {
  for (const IntegerTerm &term : dividend.terms())
    if (const std::optional<IntegerTerm> quotient = term.dividedBy(divisor))
      return algebra::Polynomial(*quotient);
  return std::nullopt;
}

/// Rewrites by one leading term of each relation.
std::optional<algebra::Expression> divideBy(algebra::Expression goal,
                                            const std::vector<algebra::Expression> &relations,
                                            const std::vector<const IntegerTerm *> &leads,
                                            const Deadline &deadline) try {
  algebra::Polynomial rest = goal.expanded();
  std::vector<algebra::Polynomial> cofactors(relations.size());
  for (unsigned step = 0; !rest.isZero(); ++step) {
    std::optional<algebra::Polynomial> quotient;
    std::size_t at = 0;
    while (at < leads.size() && !(leads[at] && (quotient = firstQuotient(rest, *leads[at]))))
      ++at;
    if (!quotient || step == maxDivisionSteps || deadline.passed())
      return std::nullopt;
    rest = rest - *quotient * relations[at].expanded();
    cofactors[at] = cofactors[at] + *quotient;
  }
  algebra::Expression sum = goal.integer(0);
  for (std::size_t at = 0; at < relations.size(); ++at)
    sum = sum + goal.graph().leaf(cofactors[at]) * relations[at];
  return sum;
} catch (const GaveUp &) {
  return std::nullopt;
}

} // namespace

std::optional<algebra::Expression> findMultiples(algebra::Expression goal,
                                                 const std::vector<algebra::Expression> &relations,
                                                 const Deadline &deadline) {
  // A goal that is too large to expand is so for every choice.
  if (goal.expanded().isZero())
    return goal.integer(0);
  eval::Choices choices;
  unsigned divisions = 0;
  do {
    std::vector<const IntegerTerm *> leads;
    leads.reserve(relations.size());
    for (const algebra::Expression relation : relations)
      leads.push_back(chooseLead(relation.expanded(), choices));
    if (const auto sum = divideBy(goal, relations, leads, deadline))
      return sum;
    deadline.enforce();
  } while (++divisions < maxDivisions && choices.next());
  return std::nullopt;
}

} // namespace atomc::verify
