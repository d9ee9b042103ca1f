#include "verify/operations/facts.h"

#include "ir/operation.h"
#include "support/prime.h"

#include <llvm/ADT/STLExtras.h>

// Every run gives each symbol a value at which each relation is zero.
//
// The relations of points are linear in the symbols of points, and the others have none of those.
// So if a linear form is a sum of multiples of relations, the terms of degree 1 in those symbols
// write it as a sum of integer multiples of neutral points, and of points times zero.
//
// A point that is known by its x alone is either of the two that have it. Nothing adds such a
// point, so that choice changes no scalar.

namespace atomc::verify::operations {

Facts::Facts(const ir::Schedule &operation, const curves::Curve *curve, Ledger &ledger)
    : operation_(&operation), ledger_(&ledger), bounds_(operation, curve, ledger.prover()),
      values_(operation.variables.size()), numbers_(values_.size()), moduli_(values_.size()),
      order_(curve ? ledger.integer(curve->order) : ledger.symbol("order")),
      cofactor_(curve ? ledger.integer(curve->cofactor) : ledger.symbol("cofactor")),
      points_(ledger) {}

void Facts::addZero(Expression zero) {
  zeros_.push_back(zero);
  points_.add(zero);
  for (auto &[modulus, ring] : rings_)
    ring.add(zero);
}

Relations &Facts::modulo(Expression modulus) {
  const auto [entry, isNew] = rings_.try_emplace(modulus, *ledger_);
  if (isNew) {
    entry->second.add(modulus);
    for (const Expression zero : zeros_)
      entry->second.add(zero);
  }
  return entry->second;
}

bool Facts::isPrime(VariableId id) {
  if (const std::optional<mpz_class> &known = bounds_.constantOf(id))
    return passesAsPrime(*known);
  return llvm::any_of(primes_, [&](VariableId prime) {
    return integers().vanishes(numberOf(id) - numberOf(prime));
  });
}

std::optional<ir::VariableId> Facts::productAt(unsigned variable) const {
  const auto found = products_.find(variable);
  return found == products_.end() ? std::nullopt : std::optional(found->second);
}

void Facts::define(VariableId id) {
  const ir::Expr &node = operation_->valueOf(id);
  bounds_.describe(id);
  if (node.isElement())
    moduli_[id] = ir::modulusOf(*operation_, id);
  if (!node.isElement()) {
    numbers_[id] = values_[id] = scalarOf(id);
  } else if (moduli_[id]) {
    const Expression modulus = valueOf(*moduli_[id]);
    const Expression value = residueOf(id, modulus);
    values_[id] = value;
    numbers_[id] = value - quotientOf(value, modulus) * modulus;
  } else {
    values_[id] = pointOf(id);
  }
  nodes_.push_back(id);
  // A condition that is used as a number.
  if (node.op == ir::Op::Select || node.op == ir::Op::Add || node.op == ir::Op::Subtract ||
      node.op == ir::Op::Multiply)
    for (const ir::Expr &operand : node.operands)
      if (operation_->valueOf(operand.variable).op == ir::Op::Less &&
          !truths_.contains(operand.variable))
        open_.push_back(operand.variable);
}

void Facts::merge(VariableId later, VariableId earlier) {
  bounds_.assume(smt::apply("=", {bounds_.term(later), bounds_.term(earlier)}));
  numbers_[later] = numbers_[earlier];
  if (!moduli_[later])
    values_[later] = numbers_[earlier];
  else if (moduli_[earlier] && valueOf(*moduli_[earlier]) == valueOf(*moduli_[later]))
    values_[later] = values_[earlier];
}

/// One division has one quotient, whichever node asks for it.
Facts::Expression Facts::quotientOf(Expression dividend, Expression divisor) {
  const auto [entry, isNew] = quotients_.try_emplace({dividend, divisor});
  if (isNew)
    entry->second = ledger_->symbol("quotient");
  return entry->second;
}

Facts::Expression Facts::inverseOf(Expression unit, Expression modulus) {
  const Expression multiple = ledger_->symbol("quotient") * modulus;
  const Expression inverse = ledger_->symbol("inverse");
  addZero(inverse * unit - multiple - ledger_->integer(1));
  return inverse;
}

Facts::Expression Facts::scalarOf(VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(id);
  const auto operand = [&](unsigned at) { return valueOf(node.input(at)); };
  if (const std::optional<mpz_class> &known = bounds_.constantOf(id))
    return ledger_->integer(*known);
  switch (node.op) {
  case Add:
    return operand(0) + operand(1);
  case Subtract:
    return operand(0) - operand(1);
  case Multiply:
    return operand(0) * operand(1);
  case Divide:
    return quotientOf(operand(0), operand(1));
  case Modulo:
    return operand(0) - quotientOf(operand(0), operand(1)) * operand(1);
  case Select:
    return operand(2) + operand(0) * (operand(1) - operand(2));
  case Lift:
    return numberOf(node.input(0));
  case PowerOfTwo:
    return ledger_->integer(bounds_.provesAtLeast(node.input(0), 1) ? 2 : 1) *
           ledger_->symbol("scalar");
  case Coprime: {
    // It is odd and a unit, or the call fails.
    const Expression unit = ledger_->integer(2) * ledger_->symbol("half") + ledger_->integer(1);
    inverses_[id] = inverseOf(unit, operand(1));
    return unit;
  }
  case ModularInverse:
    return inverses_.at(node.input(0));
  case CurveNumber:
    if (const ir::CurveNumber which{static_cast<int>(node.index)};
        which != ir::CurveNumber::FieldBits)
      return which == ir::CurveNumber::Order ? order_ : cofactor_;
    return ledger_->symbol("scalar");
  case GroupOrder: {
    if (!ir::mayBeOnTwist(*operation_, node.input(0)))
      return order_ * cofactor_;
    const Expression count = ledger_->symbol("points");
    points_.add(count * operand(0));
    return count;
  }
  default:
    return ledger_->symbol("scalar");
  }
}

Facts::Expression Facts::productSymbol(VariableId id) {
  const Expression symbol = ledger_->symbol("power");
  products_[symbol.number()] = id;
  return symbol;
}

Facts::Expression Facts::residueOf(VariableId id, Expression modulus) {
  using enum ir::Op;
  constexpr unsigned maxDegree = 16;
  constexpr std::size_t maxTerms = 1024;
  const ir::Expr &node = operation_->valueOf(id);
  const auto operand = [&](unsigned at) { return valueOf(node.input(at)); };
  if (node.op == Random) {
    const Expression unit = ledger_->symbol("unit");
    inverseOf(unit, modulus);
    return unit;
  }
  std::vector<Expression> key{modulus};
  for (const ir::Expr &each : node.operands)
    key.push_back(valueOf(each.variable));
  // A call gives the power, as its callee is proved to.
  if (const auto [entry, isNew] = alike_.try_emplace({node.op == Call ? Power : node.op, key}, id);
      !isNew && !node.setsTopBit())
    return valueOf(entry->second);
  switch (node.op) {
  case Residue:
    return operand(0);
  case Add:
    return operand(0) + operand(1);
  case Subtract:
    return operand(0) - operand(1);
  case Negate:
    return -operand(0);
  case Select:
    return operand(2) + operand(0) * (operand(1) - operand(2));
  case Invert: {
    const Expression inverse = inverseOf(operand(0), modulus);
    products_[inverse.number()] = id;
    return inverse;
  }
  case Multiply:
  case Square: {
    const algebra::Polynomial &left = operand(0).expanded();
    const algebra::Polynomial &right = key.back().expanded();
    return degreeOf(left) + degreeOf(right) <= maxDegree &&
                   left.terms().size() * right.terms().size() <= maxTerms
               ? operand(0) * key.back()
               : productSymbol(id);
  }
  case Call:
  case Power:
    return node.setsTopBit() ? ledger_->symbol("residue") : productSymbol(id);
  default:
    return ledger_->symbol("residue");
  }
}

Facts::Expression Facts::pointOf(VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(id);
  const auto operand = [&](unsigned at) { return valueOf(node.input(at)); };
  switch (node.op) {
  case Constant:
    return ledger_->integer(0);
  case Randomize:
    return operand(0);
  case Multiply:
    return operand(0) + operand(1);
  case Square:
    return operand(0) + operand(0);
  case Invert:
    return -operand(0);
  case Select:
    return operand(2) + operand(0) * (operand(1) - operand(2));
  case Call:
  case Power: {
    if (node.setsTopBit())
      return operand(0) * (operand(1) + ledger_->symbol("multiple") * operand(2));
    Expression sum = ledger_->integer(0);
    for (unsigned at = 0; at < node.operands.size(); at += 2)
      sum = sum + operand(at) * operand(at + 1);
    return sum;
  }
  case PointAt: {
    const auto [entry, isNew] = alike_.try_emplace({PointAt, {operand(0)}}, id);
    return isNew ? ledger_->symbol("point") : valueOf(entry->second);
  }
  default: {
    const Expression point = ledger_->symbol("point");
    if (node.op == Generator)
      points_.add(order_ * point);
    else if (node.op == Base || node.op == Random)
      points_.add(order_ * cofactor_ * point);
    return point;
  }
  }
}

void Facts::assumeEqual(VariableId left, VariableId right) {
  const Expression difference = valueOf(left) - valueOf(right);
  if (!isPoint(left)) {
    equations_.emplace_back(left, right);
    return addZero(moduli_[left]
                       ? difference - ledger_->symbol("quotient") * valueOf(*moduli_[left])
                       : difference);
  }
  // Without y it holds only up to a sign, which the neutral element does not have.
  const auto isNeutral = [&](VariableId id) {
    return operation_->valueOf(id).op == ir::Op::Constant;
  };
  if ((ir::hasOrdinate(*operation_, left) && ir::hasOrdinate(*operation_, right)) ||
      isNeutral(left) || isNeutral(right))
    points_.add(difference);
}

void Facts::assume(VariableId condition, bool truth) {
  using enum ir::Op;
  const ir::Expr &node = operation_->valueOf(condition);
  bounds_.assume(smt::apply("=", {bounds_.term(condition), truth ? "1" : "0"}));
  if (!truths_.try_emplace(condition, truth).second)
    return;
  numbers_[condition] = values_[condition] = ledger_->integer(truth ? 1 : 0);
  if (node.op == Not) {
    assume(node.input(0), !truth);
  } else if (node.op == (truth ? And : Or)) {
    assume(node.input(0), truth);
    assume(node.input(1), truth);
  } else if (node.op == And || node.op == Or) {
    const auto first = truths_.find(node.input(0));
    if (first == truths_.end())
      open_.push_back(node.input(0));
    else if (first->second != truth)
      assume(node.input(1), truth);
  } else if (node.op == Equal && truth) {
    assumeEqual(node.input(0), node.input(1));
  } else if (node.op == IsPrime && truth) {
    primes_.push_back(node.input(0));
  }
}

} // namespace atomc::verify::operations
