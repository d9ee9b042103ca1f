#include "curves/formulas/relations.h"

#include "algebra/identity.h"

namespace atomc::formulas {

Relations::Remainder Relations::divide(const Polynomial &polynomial,
                                       std::vector<Polynomial> *cofactors) const {
  const auto inField = [&](const Polynomial &value) {
    return characteristicTwo_ ? value.modTwo() : value;
  };
  Remainder rest{inField(polynomial), graph_->integer(1)};
  for (const auto &[value, variable] : relations_) {
    if (cofactors)
      cofactors->emplace_back();
    const Polynomial relation = inField(value.expanded());
    const unsigned degree = relation.degreeIn(variable);
    const Polynomial lead = relation.coefficientOf(variable, degree);
    for (unsigned top; degree > 0 && (top = rest.value.degreeIn(variable)) >= degree;) {
      Polynomial quotient =
          rest.value.coefficientOf(variable, top) * Polynomial::variable(variable, top - degree);
      if (std::optional<Polynomial> exact = quotient.dividedBy(lead, characteristicTwo_)) {
        quotient = std::move(*exact);
      } else {
        rest = {rest.value * lead, rest.multiplier * graph_->leaf(lead)};
        for (std::size_t i = 0; cofactors && i < cofactors->size(); ++i)
          (*cofactors)[i] = (*cofactors)[i] * lead;
      }
      rest.value = inField(rest.value - quotient * relation);
      if (cofactors)
        cofactors->back() = cofactors->back() + quotient;
    }
  }
  return rest;
}

Relations::Remainder Relations::reduce(const Polynomial &polynomial) const {
  return divide(polynomial, nullptr);
}

bool Relations::claimZero(const Expression &value) {
  std::vector<Polynomial> cofactors;
  const Remainder rest = divide(value.expanded(), &cofactors);
  if (!rest.value.isZero())
    return false;
  const Expression multiple = rest.multiplier * value;
  Expression sum = graph_->integer(0);
  for (std::size_t i = 0; i < relations_.size(); ++i)
    sum = sum + graph_->leaf(cofactors[i]) * relations_[i].value;
  if (characteristicTwo_) {
    const std::optional<Polynomial> half =
        (multiple.expanded() - sum.expanded()).dividedBy(Polynomial(2), false);
    if (!half)
      return false;
    sum = sum + graph_->integer(2) * graph_->leaf(*half);
  }
  identities_.push_back(multiple - sum);
  return true;
}

smt::Script Relations::script(const std::string &title) const {
  smt::Script script(smt::Script::Logic::PolynomialIdentities, title);
  algebra::claimIdentities(script, identities_);
  return script;
}

} // namespace atomc::formulas
