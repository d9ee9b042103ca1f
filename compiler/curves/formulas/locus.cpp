#include "curves/formulas/locus.h"

#include "support/deadline.h"

#include <algorithm>
#include <utility>

namespace atomc::formulas {

/// Takes out the facts, then single variables.
void Locus::removeFactors(Polynomial &rest, Factoring &factoring) const {
  const bool moduloTwo = relations_.characteristicTwo();
  for (std::size_t fact = 0; fact < facts_.size(); ++fact)
    while (std::optional<Polynomial> quotient = rest.dividedBy(facts_[fact].value, moduloTwo)) {
      rest = std::move(*quotient);
      factoring.facts.push_back(fact);
    }
  for (unsigned id = 0; id < rest.variableCount(); ++id)
    while (rest.coefficientOf(id, 0).isZero()) {
      factoring.others.push_back(Polynomial::variable(id));
      rest = rest.dividedBy(factoring.others.back(), moduloTwo).value();
    }
}

std::optional<Locus::Factoring> Locus::factor(const Expression &value, Look look) const {
  if (relations_.looksZero(value))
    return std::nullopt;
  Factoring factoring{value.integer(1)};
  Polynomial rest = relations_.characteristicTwo() ? value.expanded().modTwo() : value.expanded();
  if (look != Look::Reduced)
    removeFactors(rest, factoring);
  if (look != Look::AsWritten) {
    Relations::Remainder reduced = relations_.reduce(rest);
    if (reduced.value.isZero())
      return std::nullopt;
    factoring.multiplier = reduced.multiplier;
    rest = std::move(reduced.value);
    removeFactors(rest, factoring);
  }

  const mpz_class content = rest.content();
  mpz_class unexplained = abs(content);
  for (const int prime : {2, 3})
    while (unexplained % prime == 0)
      unexplained /= prime;
  factoring.unit = content / unexplained;
  if (unexplained != 1)
    factoring.others.emplace_back(unexplained);
  if (!rest.isConstant())
    factoring.others.push_back(rest.dividedBy(Polynomial(content), false).value());
  return factoring;
}

/// The factoring is a guess, which this turns into an identity for Z3.
void Locus::claim(const Expression &value, const Factoring &factoring) {
  Expression product = value.integer(factoring.unit);
  for (const std::size_t fact : factoring.facts) {
    claimFact(fact);
    product = product * value.graph().leaf(facts_[fact].value);
  }
  for (const Polynomial &other : factoring.others)
    product = product * value.graph().leaf(other);
  if (!isZero(factoring.multiplier * value - product))
    throw GaveUp("a factorization could not be confirmed");
}

/// The multiplier is not zero, so neither is any factor of the product.
void Locus::claimFact(std::size_t fact) {
  Assumption &grounds = assumptions_[facts_[fact].grounds];
  if (!std::exchange(grounds.claimed, true))
    claim(grounds.value, grounds.factoring);
}

void Locus::assumeNonZero(const Expression &value) {
  for (const Look look : {Look::AsWritten, Look::Reduced}) {
    std::optional<Factoring> factoring = factor(value, look);
    if (!factoring) {
      empty_ = empty_ || isZero(value);
      return;
    }
    for (const Polynomial &other : factoring->others)
      if (std::ranges::count(facts_, other, &Fact::value) == 0)
        facts_.push_back({other, assumptions_.size()});
    assumptions_.push_back({value, std::move(*factoring)});
  }
}

/// If the polynomial were zero, so would the fact be.
bool Locus::dividesFact(const Polynomial &polynomial) {
  for (std::size_t fact = 0; fact < facts_.size(); ++fact)
    if (vanishesWith(relations_.graph().leaf(facts_[fact].value), polynomial)) {
      claimFact(fact);
      return true;
    }
  return false;
}

bool Locus::requireNonZero(const Expression &value) {
  if (required_.contains(value))
    return true;
  if (value.op() == Expression::Op::Multiply) {
    if (!requireNonZero(value.left()) || !requireNonZero(value.right()))
      return false;
  } else {
    const std::optional<Factoring> factoring = factor(value, Look::Both);
    if (!factoring)
      return false;
    claim(value, *factoring);
    for (const Polynomial &other : factoring->others)
      if (std::ranges::count(doubts_, other) == 0 && !dividesFact(other))
        doubts_.push_back(other);
  }
  required_.insert(value);
  return true;
}

std::optional<Fraction> Locus::invert(const Fraction &value) {
  if (!requireNonZero(value.numerator))
    return std::nullopt;
  return value.power(-1);
}

bool Locus::vanishesWith(const Expression &value, const Polynomial &polynomial) {
  const Relations::Remainder reduced = relations_.reduce(value.expanded());
  const std::optional<Polynomial> quotient =
      reduced.value.dividedBy(polynomial, relations_.characteristicTwo());
  return quotient && isZero(reduced.multiplier * value -
                            value.graph().leaf(*quotient) * value.graph().leaf(polynomial));
}

} // namespace atomc::formulas
