#include "verify/operations/powers.h"

#include "ir/straight_line.h"
#include "verify/operations/congruences.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

// Modulo f, a value is written as a product of powers of atoms. How an integer is factored is a
// guess, which the relations then prove. Two such products are congruent if, for each atom:
//
// - its two exponents are equal; or
// - f is prime, they are congruent modulo f - 1, and either the atom is a unit or both are at least
//   1. That is Fermat's little theorem, and else both powers are 0; or
// - it is a unit, and the differences for all such atoms together are a sum of multiples of
//   equations that are known of units. The units are an abelian group, so their logarithms are
//   treated as points are.
//
// Each such congruence becomes a relation between the symbols that stand for the powers.

namespace atomc::verify::operations {
namespace {

/// The most by which two exponents may differ, since that power is written out.
constexpr int maxExcess = 8;
constexpr std::size_t maxRelatedPowers = 8;
constexpr unsigned relatingRounds = 2;
constexpr std::size_t maxTrialTerms = 8;
constexpr std::size_t maxWaysToBePositive = 16;

std::optional<int> smallConstantOf(const algebra::Polynomial &value) {
  if (!value.isConstant() || abs(value.content()) > maxExcess)
    return std::nullopt;
  return static_cast<int>(value.content().get_si());
}

} // namespace

Powers::Powers(Facts &facts, VariableId modulus)
    : facts_(facts), ledger_(facts.ledger()), modulusNode_(modulus),
      modulus_(facts.valueOf(modulus)), isPrime_(facts.isPrime(modulus)) {}

bool Powers::dividesModulusOf(VariableId residue) {
  return ring().vanishes(facts_.valueOf(facts_.modulusOf(residue).value()));
}

void Powers::multiply(Product &product, const Product &factor) {
  for (const auto &[index, exponent] : factor)
    if (const auto [entry, isNew] = product.try_emplace(index, exponent); !isNew) {
      Exponent &sum = entry->second;
      sum.value = sum.value + exponent.value;
      for (const std::vector<VariableId> &way : exponent.positiveIf)
        if (sum.positiveIf.size() < maxWaysToBePositive && !llvm::is_contained(sum.positiveIf, way))
          sum.positiveIf.push_back(way);
    }
}

Powers::Product Powers::atom(const algebra::Polynomial &value) {
  const auto known =
      llvm::find_if(atoms_, [&](const Atom &each) { return each.value.expanded() == value; });
  const unsigned index = known - atoms_.begin();
  if (known == atoms_.end())
    atoms_.push_back({ledger_.graph().leaf(value), ledger_.symbol("logarithm")});
  return {{index, {ledger_.integer(1), {{}}}}};
}

/// Untrusted. The factors that a value is likely to have are other values of the operation.
std::vector<algebra::Polynomial> Powers::guessFactors(algebra::Polynomial rest) {
  using algebra::Polynomial;
  if (rest.isZero())
    return {rest};
  if (!trialDivisors_) {
    trialDivisors_.emplace();
    for (const VariableId id : facts_.nodes())
      if (const ir::Op op = facts_.operation().valueOf(id).op;
          op == ir::Op::Add || op == ir::Op::Subtract || op == ir::Op::Modulo ||
          op == ir::Op::Lift || op == ir::Op::Coprime)
        if (const Polynomial value = ring().simplified(facts_.valueOf(id));
            value.terms().size() > 1 && value.terms().size() <= maxTrialTerms)
          trialDivisors_->push_back(value.dividedBy(Polynomial(value.content()), false).value());
  }
  std::vector<Polynomial> factors;
  const auto divideOut = [&](const Polynomial &divisor) {
    while (!rest.isConstant()) {
      std::optional<Polynomial> quotient = rest.dividedBy(divisor, false);
      if (!quotient)
        return;
      rest = std::move(*quotient);
      factors.push_back(divisor);
    }
  };
  if (const Polynomial content(rest.content()); content != Polynomial(1)) {
    rest = rest.dividedBy(content, false).value();
    factors.push_back(content);
  }
  for (const Polynomial::Power power : Polynomial::Monomial(rest.terms().front().monomial))
    divideOut(Polynomial::variable(power.variable));
  for (const Polynomial &divisor : *trialDivisors_)
    divideOut(divisor);
  if (rest != Polynomial(1))
    factors.push_back(rest);
  return factors;
}

Powers::Product Powers::factorize(Expression value) {
  Product product;
  Expression whole = ledger_.integer(1);
  for (const algebra::Polynomial &factor : guessFactors(ring().simplified(value))) {
    const unsigned variable = factor.isConstant() ? 0 : factor.variableCount() - 1;
    const std::optional<VariableId> node = factor == algebra::Polynomial::variable(variable)
                                               ? facts_.productAt(variable)
                                               : std::nullopt;
    multiply(product, node && dividesModulusOf(*node) ? productOf(*node) : atom(factor));
    whole = whole * ledger_.graph().leaf(factor);
  }
  if (!ring().vanishes(value - whole))
    throw GaveUp("its polynomials grow too large");
  return product;
}

/// Congruent to the node's value.
Powers::Product Powers::productOf(VariableId id) {
  if (const auto known = products_.find(id); known != products_.end())
    return known->second;
  ledger_.prover().deadline().enforce();
  return products_[id] = findProduct(id);
}

Powers::Product Powers::findProduct(VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = facts_.operation().valueOf(id);
  if (node.op == Lift && dividesModulusOf(node.input(0)))
    return productOf(node.input(0));
  if (!node.isElement() || !dividesModulusOf(id) || node.setsTopBit())
    return factorize(facts_.valueOf(id));
  Product product;
  switch (node.op) {
  case Residue:
    return productOf(node.input(0));
  case Multiply:
  case Square:
    product = productOf(node.input(0));
    multiply(product, productOf(node.operands.back().variable));
    return product;
  case Call:
  case Power:
    // `safe` has shown that no exponent is negative.
    for (unsigned at = 0; at < node.operands.size(); at += 2) {
      Product power = productOf(node.input(at));
      for (auto &[index, exponent] : power) {
        exponent.value = exponent.value * facts_.valueOf(node.input(at + 1));
        for (std::vector<VariableId> &way : exponent.positiveIf)
          way.push_back(node.input(at + 1));
      }
      multiply(product, power);
    }
    return product;
  case Invert:
    product = productOf(node.input(0));
    noteUnit(product);
    if (!areUnits(product)) {
      // An atom of its own, which is congruent to the node's value whatever that has become.
      const Expression value = facts_.valueOf(id);
      product = atom(value.expanded());
      ledger_.record(value - atoms_[product.begin()->first].value);
      return product;
    }
    for (auto &[index, exponent] : product)
      exponent = {-exponent.value};
    return product;
  default:
    return factorize(facts_.valueOf(id));
  }
}

Powers::Product Powers::productOf(const algebra::Polynomial::Monomial &symbols) {
  Product product;
  for (const algebra::Polynomial::Power power : symbols)
    for (unsigned count = 0; count < power.exponent; ++count)
      multiply(product, productOf(facts_.productAt(power.variable).value()));
  return product;
}

/// It may be wrong of a unit, of which nothing needs it.
bool Powers::isPositive(const Exponent &exponent) {
  const auto isPositiveScalar = [&](VariableId id) {
    if (!positive_.contains(id))
      positive_[id] = provesPositive(facts_, id);
    return positive_[id];
  };
  return llvm::is_contained(exponent.positiveIf, std::vector<VariableId>()) ||
         llvm::any_of(exponent.positiveIf,
                      [&](const auto &way) { return llvm::all_of(way, isPositiveScalar); });
}

/// A prime divides no smaller positive number, and no other prime.
bool Powers::dividesKnownUnit(Expression value) {
  Bounds &bounds = facts_.bounds();
  const smt::Term prime = bounds.term(modulusNode_);
  std::vector<std::pair<VariableId, Expression>> multiples;
  for (const VariableId id : facts_.nodes())
    if (!facts_.isPoint(id))
      if (const algebra::Polynomial number = ring().simplified(facts_.numberOf(id));
          !number.isZero())
        if (const auto quotient = number.dividedBy(value.expanded(), false))
          multiples.emplace_back(id, ledger_.graph().leaf(*quotient));
  return llvm::any_of(multiples, [&](const auto &multiple) {
    const auto &[id, quotient] = multiple;
    const smt::Term number = bounds.term(id);
    return bounds.proves(
               facts_.isPrime(id)
                   ? smt::apply("distinct", {number, prime})
                   : smt::allOf({smt::apply("distinct", {number, "0"}),
                                 smt::apply("<", {smt::apply("-", {prime}), number, prime})})) &&
           ring().vanishes(facts_.numberOf(id) - quotient * value);
  });
}

bool Powers::isUnitAtom(unsigned index) {
  if (!atoms_[index].isUnit.has_value()) {
    const Expression value = atoms_[index].value;
    atoms_[index].isUnit =
        ring().isUnit(value) || (isPrime_ && !value.expanded().isZero() && dividesKnownUnit(value));
  }
  return atoms_[index].isUnit.value();
}

bool Powers::areUnits(const Product &product) {
  return llvm::all_of(product, [&](const auto &power) { return isUnitAtom(power.first); });
}

/// Each factor of a unit is one.
void Powers::noteUnit(const Product &product) {
  for (const auto &[index, exponent] : product)
    if (isPositive(exponent))
      atoms_[index].isUnit = true;
}

/// From the equations between powers that were assumed.
void Powers::learn() {
  if (logarithms_)
    return;
  logarithms_.emplace();
  const auto hasPower = [&](VariableId side) {
    return llvm::any_of(ir::partsOf(facts_.operation(), side), [&](VariableId id) {
      return facts_.modulusOf(id) &&
             llvm::is_contained({ir::Op::Call, ir::Op::Power}, facts_.operation().valueOf(id).op);
    });
  };
  std::vector<std::pair<Product, Product>> sides;
  for (const auto &[left, right] : facts_.equations())
    if ((hasPower(left) || hasPower(right)) &&
        ring().vanishes(facts_.valueOf(left) - facts_.valueOf(right)))
      sides.emplace_back(productOf(left), productOf(right));
  // One equation can show the units of another.
  for (unsigned pass = 0; pass < 2; ++pass)
    for (const auto &[left, right] : sides) {
      if (areUnits(right))
        noteUnit(left);
      else if (areUnits(left))
        noteUnit(right);
    }
  for (const auto &[left, right] : sides) {
    if (!areUnits(left) || !areUnits(right))
      continue;
    Expression sum = ledger_.integer(0);
    for (const auto &[index, exponent] : left)
      sum = sum + exponent.value * atoms_[index].logarithm;
    for (const auto &[index, exponent] : right)
      sum = sum - exponent.value * atoms_[index].logarithm;
    logarithms_->push_back(sum);
  }
}

bool Powers::isUnit(VariableId id) {
  learn();
  return areUnits(productOf(id)) || ring().isUnit(facts_.valueOf(id));
}

/// Whether a sum of logarithms of units is one with small coefficients, which it adds to `excess`.
bool Powers::reduceLogarithm(Expression logarithm, std::map<unsigned, int> &excess) {
  if (logarithm == ledger_.integer(0))
    return true;
  if (logarithms_.value().empty())
    return false;
  Relations group = facts_.integers();
  for (const Expression zero : *logarithms_)
    group.add(zero);
  for (const Atom &each : atoms_)
    if (isPrime_ && each.isUnit.value_or(false))
      group.add((modulus_ - ledger_.integer(1)) * each.logarithm);
  const algebra::Polynomial rest = group.simplified(logarithm);
  for (const auto [index, each] : llvm::enumerate(atoms_))
    if (const std::optional<int> count =
            smallConstantOf(rest.coefficientOf(each.logarithm.number(), 1));
        count && each.isUnit.value_or(false)) {
      excess[index] += *count;
      logarithm = logarithm - ledger_.integer(*count) * each.logarithm;
    }
  return group.vanishes(logarithm);
}

/// A relation between two products of symbols, if their exponents differ by small constants.
std::optional<algebra::Expression> Powers::relate(const algebra::Polynomial::Monomial &left,
                                                  const algebra::Polynomial::Monomial &right) {
  const Expression zero = ledger_.integer(0);
  Product ofLeft = productOf(left);
  Product ofRight = productOf(right);
  for (const auto &[index, exponent] : ofRight)
    ofLeft.try_emplace(index, Exponent{zero});
  const auto constantIn = [&](Relations &relations, Expression value) {
    const std::optional<int> guess = smallConstantOf(relations.simplified(value));
    return guess && relations.vanishes(value - ledger_.integer(*guess)) ? guess : std::nullopt;
  };

  std::map<unsigned, int> excess;
  Expression common = ledger_.integer(1);
  Expression logarithm = zero;
  for (const auto &[index, first] : ofLeft) {
    const Exponent &second = ofRight.try_emplace(index, Exponent{zero}).first->second;
    const Expression difference = first.value - second.value;
    if (const std::optional<int> count = constantIn(facts_.integers(), difference)) {
      excess[index] = *count;
    } else if (const std::optional<int> rest =
                   isPrime_ ? constantIn(facts_.modulo(modulus_ - ledger_.integer(1)), difference)
                            : std::nullopt) {
      excess[index] = *rest;
      // With one more factor on each side, neither exponent is 0.
      if (!((*rest < 0 || isPositive(first)) && (*rest > 0 || isPositive(second))) &&
          !isUnitAtom(index))
        common = common * atoms_[index].value;
    } else if (isUnitAtom(index)) {
      logarithm = logarithm + difference * atoms_[index].logarithm;
    } else {
      return std::nullopt;
    }
  }
  if (!reduceLogarithm(logarithm, excess))
    return std::nullopt;

  const auto leaf = [&](const algebra::Polynomial::Monomial &symbols) {
    return ledger_.graph().leaf(algebra::Polynomial(algebra::Polynomial::Term{symbols, 1}));
  };
  Expression first = leaf(left);
  Expression second = leaf(right);
  for (const auto &[index, count] : excess) {
    Expression &lesser = count < 0 ? first : second;
    lesser = lesser * atoms_[index].value.power(std::abs(count));
  }
  return common * (first - second);
}

bool Powers::vanishes(Expression goal) {
  if (ring().vanishes(goal))
    return true;
  Relations known = ring();
  for (unsigned round = 0; round < relatingRounds; ++round) {
    std::vector<algebra::Polynomial::Monomial> powers;
    const algebra::Polynomial rest = known.simplified(goal);
    for (const algebra::Polynomial::Term &term : rest.terms()) {
      algebra::Polynomial::Monomial symbols = term.monomial;
      llvm::erase_if(symbols, [&](algebra::Polynomial::Power power) {
        const std::optional<VariableId> node = facts_.productAt(power.variable);
        return !node || !dividesModulusOf(*node);
      });
      if (!llvm::is_contained(powers, symbols))
        powers.push_back(symbols);
    }
    if (powers.size() > maxRelatedPowers)
      return false;
    // Each may be a constant power by itself.
    if (!llvm::is_contained(powers, algebra::Polynomial::Monomial()))
      powers.emplace_back();
    learn();
    bool isNew = false;
    for (auto left = powers.begin(); left != powers.end(); ++left)
      for (auto right = std::next(left); right != powers.end(); ++right)
        if (const std::optional<Expression> relation = relate(*left, *right)) {
          known.add(*relation);
          isNew = true;
          if (known.vanishes(goal))
            return true;
        }
    if (!isNew)
      break;
  }
  return false;
}

} // namespace atomc::verify::operations
