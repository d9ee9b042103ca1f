#include "formulas/exceptions.h"

#include <algorithm>

namespace atomc::formulas {
namespace {

template <class Test> unsigned casesWhere(Test test) {
  unsigned mask = 0;
  for (unsigned index = 0; index < Region::caseCount; ++index)
    if (test(Region::ofCase(index)))
      mask |= 1U << index;
  return mask;
}

unsigned casesAt(unsigned point, Place place) {
  return casesWhere([&](const Region &region) { return region.places[point] == place; });
}

unsigned casesOf(Kinship kinship) {
  return casesWhere([&](const Region &region) { return region.kinship == kinship; });
}

bool takesOrderTwo(unsigned cases) {
  return (cases & ~(casesAt(0, Place::OrderTwo) | casesAt(1, Place::OrderTwo))) == 0;
}

bool isOfConstants(const Polynomial &polynomial) {
  for (unsigned id = 0; id < ConstantB; ++id)
    if (polynomial.degreeIn(id) > 0)
      return false;
  return true;
}

} // namespace

ExceptionList::ExceptionList(const arith::Representation &representation,
                             const arith::Formula &formula)
    : formula_(formula), names_(variableNames(representation, formula)) {
  for (const Region &region : Region::covering(representation.form, formula.freePoints()))
    all_ |= region.cases();
}

void ExceptionList::record(const Region &region, const RegionProof &proof) {
  if (proof.outcome == RegionProof::Outcome::Right)
    right_ |= region.cases();
  else if (proof.outcome == RegionProof::Outcome::Empty)
    empty_ |= region.cases();
  else if (proof.outcome == RegionProof::Outcome::Inexpressible)
    inexpressible_ |= region.cases();
  for (const RegionProof::Doubt &doubt : proof.doubts)
    recordDoubt(region, doubt);
}

void ExceptionList::recordDoubt(const Region &region, const RegionProof::Doubt &doubt) {
  const auto known = std::ranges::find_if(doubts_, [&](const Exception &exception) {
    return exception.vanishing == doubt.vanishing && !exception.needsEvenOrder;
  });
  if (known != doubts_.end()) {
    known->cases |= region.cases();
    return;
  }
  Exception exception{.needsEvenOrder = doubt.orderTwo || takesOrderTwo(region.cases()),
                      .cases = region.cases(),
                      .vanishing = doubt.vanishing};
  if (isOfConstants(doubt.vanishing))
    exception.kind = Exception::Kind::Constants;
  if (doubt.orderTwo)
    exception.text = formula_.describe(*doubt.orderTwo) + " has order 2";
  else if (doubt.vanishing.isConstant())
    exception.text = "p divides " + doubt.vanishing.text(names_);
  else
    exception.text = doubt.vanishing.text(names_) + " = 0";
  if (!doubt.orderTwo && (region.cases() & Region::generic(formula_.freePoints()).cases()) == 0)
    exception.text += " while " + region.describe(formula_);
  doubts_.push_back(std::move(exception));
}

std::vector<Exception> ExceptionList::summary() const {
  using enum Exception::Kind;
  const auto &[p, q] = formula_.pointNames;
  std::vector<Exception> named{
      {.kind = FirstNeutral, .text = p + " is at infinity", .cases = casesAt(0, Place::Infinite)},
      {.kind = SecondNeutral, .text = q + " is at infinity", .cases = casesAt(1, Place::Infinite)},
      {.kind = Equal, .text = p + " = " + q, .cases = casesOf(Kinship::Equal)},
      {.kind = Opposite, .text = p + " = -" + q, .cases = casesOf(Kinship::Opposite)},
      {.kind = FirstOrderTwo, .text = p + " has order 2", .cases = casesAt(0, Place::OrderTwo)},
      {.kind = SecondOrderTwo, .text = q + " has order 2", .cases = casesAt(1, Place::OrderTwo)}};
  if (formula_.freePoints() == 1)
    named = {named[0], named[4]};

  const unsigned possible = all_ & ~empty_, bad = possible & ~right_;
  unsigned unstated = bad;
  std::vector<Exception> result;
  const auto state = [&](Exception exception) {
    exception.needsEvenOrder = takesOrderTwo(exception.cases);
    exception.inexpressible = (exception.cases & ~inexpressible_) == 0;
    unstated &= ~exception.cases;
    result.push_back(std::move(exception));
  };
  for (Exception exception : named) {
    exception.cases &= possible;
    if ((exception.cases & ~bad) == 0 && (exception.cases & unstated) != 0)
      state(std::move(exception));
  }
  for (unsigned index = 0; index < Region::caseCount; ++index) {
    const unsigned single = 1U << index;
    if ((unstated & single) == 0)
      continue;
    const auto around =
        std::ranges::find_if(named, [&](const Exception &whole) { return whole.cases & single; });
    state({.kind = around == named.end() ? Other : around->kind,
           .text = Region::ofCase(index).describe(formula_),
           .cases = single});
  }
  result.insert(result.end(), doubts_.begin(), doubts_.end());
  return result;
}

std::vector<Exception> exceptionsOn(const arith::Curve &curve, const FormulaProof &proof) {
  std::array<mpz_class, Polynomial::maxVariables> constants;
  constants[ConstantA] = curve.a;
  constants[ConstantB] = curve.b;
  std::vector<Exception> exceptions = proof.exceptions;
  std::erase_if(exceptions, [&](const Exception &exception) {
    return (exception.needsEvenOrder && !curve.hasEvenOrder()) ||
           (exception.kind == Exception::Kind::Constants &&
            exception.vanishing.value().evaluate(curve.field, constants) != 0);
  });
  return exceptions;
}

} // namespace atomc::formulas
