#include "curves/formulas/relations.h"

#include <map>

namespace atomc::formulas {
namespace {

/// Spells expressions into a script, each shared part once.
class ExpressionWriter {
public:
  explicit ExpressionWriter(smt::Script &script) : script_(script) {}

  smt::Term write(const Expression &value) {
    if (const auto known = written_.find(value.identity()); known != written_.end())
      return known->second;
    smt::Term term;
    if (value.op() == Expression::Op::Polynomial) {
      term = write(value.expanded());
    } else {
      const char *function = value.op() == Expression::Op::Add        ? "+"
                             : value.op() == Expression::Op::Subtract ? "-"
                                                                      : "*";
      term = smt::apply(function, {write(value.left()), write(value.right())});
    }
    return written_[value.identity()] = script_.define(term);
  }

private:
  smt::Term write(const Polynomial &polynomial) {
    std::vector<smt::Term> summands;
    for (const Polynomial::Term &term : polynomial.terms()) {
      std::vector<smt::Term> factors;
      if (term.coefficient != 1)
        factors.push_back(script_.number(term.coefficient));
      for (unsigned variable = 0; variable < Polynomial::maxVariables; ++variable)
        if (const unsigned exponent = Polynomial::exponentOf(term.monomial, variable))
          factors.insert(factors.end(), exponent, script_.variable("v" + std::to_string(variable)));
      summands.push_back(smt::fold("*", script_.number(1), factors));
    }
    return smt::fold("+", script_.number(0), summands);
  }

  smt::Script &script_;
  std::map<const void *, smt::Term> written_;
};

} // namespace

Relations::Remainder Relations::divide(const Polynomial &polynomial,
                                       std::vector<Polynomial> *cofactors) const {
  const auto inField = [&](const Polynomial &value) {
    return characteristicTwo_ ? value.modTwo() : value;
  };
  Remainder rest{inField(polynomial), Expression::constant(1)};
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
        rest = {rest.value * lead, rest.multiplier * Expression(lead)};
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
  Expression sum;
  for (std::size_t i = 0; i < relations_.size(); ++i)
    if (!cofactors[i].isZero())
      sum = sum + Expression(cofactors[i]) * relations_[i].value;
  if (characteristicTwo_) {
    const std::optional<Polynomial> half =
        (multiple.expanded() - sum.expanded()).dividedBy(Polynomial(2), false);
    if (!half)
      return false;
    sum = sum + Expression::constant(2) * Expression(*half);
  }
  identities_.emplace_back(multiple, sum);
  return true;
}

smt::Script Relations::script(const std::string &title) const {
  smt::Script script(smt::Script::Logic::PolynomialIdentities, title);
  ExpressionWriter writer(script);
  for (const auto &[left, right] : identities_)
    script.claim(smt::apply("=", {writer.write(left), writer.write(right)}));
  return script;
}

} // namespace atomc::formulas
