#include "verify/operations/relations.h"

#include "algebra/identity.h"

#include <algorithm>

namespace atomc::verify::operations {

algebra::Expression Ledger::symbol(const char *prefix) {
  return graph_.variable(prefix + std::to_string(graph_.names().size()));
}

void Ledger::confirm() {
  constexpr std::size_t batchSize = 32;
  while (!identities_.empty()) {
    const auto batch = identities_.end() - std::ptrdiff_t(std::min(batchSize, identities_.size()));
    smt::Script script(smt::Script::Logic::PolynomialIdentities,
                       "values of an operation, as sums of multiples of what is zero");
    algebra::claimIdentities(script, {batch, identities_.end()});
    prover_.confirm("congruences", script);
    identities_.erase(batch, identities_.end());
  }
}

Ideal &Relations::ideal() {
  while (ideal_.generators() < zeros_.size())
    ideal_.add(zeros_[ideal_.generators()].expanded(), ledger_->prover().deadline());
  return ideal_;
}

/// The cofactors are a guess. Whatever they are, Z3 is given the goal and the relations as they
/// were computed.
bool Relations::vanishes(algebra::Expression goal) {
  if (goal == ledger_->integer(0) || vanishing_.contains(goal))
    return true;
  const Ideal::Combination rest = ideal().divide(goal.expanded());
  if (!rest.value.isZero())
    return false;
  algebra::Expression sum = goal;
  for (std::size_t at = 0; at < rest.cofactors.size(); ++at)
    if (!rest.cofactors[at].isZero())
      sum = sum + ledger_->graph().leaf(rest.cofactors[at]) * zeros_.at(at);
  ledger_->record(sum);
  vanishing_.insert(goal);
  return true;
}

bool Relations::isUnit(algebra::Expression value) {
  ideal();
  Relations quotient = *this;
  quotient.add(value);
  return quotient.vanishes(ledger_->integer(1));
}

algebra::Polynomial Relations::simplified(algebra::Expression value) {
  return ideal().divide(value.expanded()).value;
}

} // namespace atomc::verify::operations
