#include "verify/operations/congruences.h"

#include "verify/operations/powers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace atomc::verify::operations {
namespace {

using ir::VariableId;

/// A product can equal one of its own factors, so the splitting of a modulus needs an end.
constexpr unsigned maxSplits = 4;

/// Whether the test holds of the two factors of some product that equals the scalar.
bool anyFactoring(Facts &facts, VariableId scalar,
                  llvm::function_ref<bool(VariableId, VariableId)> test) {
  const std::vector<VariableId> nodes = facts.nodes();
  return llvm::any_of(nodes, [&](VariableId id) {
    const ir::Expr &node = facts.operation().valueOf(id);
    return node.op == ir::Op::Multiply && !node.isElement() &&
           facts.integers().vanishes(facts.valueOf(id) - facts.valueOf(scalar)) &&
           test(node.input(0), node.input(1));
  });
}

bool isUnitByFactors(Facts &facts, VariableId value, VariableId modulus, unsigned splits) {
  return Powers(facts, modulus).isUnit(value) ||
         (splits > 0 && anyFactoring(facts, modulus, [&](VariableId a, VariableId b) {
            return isUnitByFactors(facts, value, a, splits - 1) &&
                   isUnitByFactors(facts, value, b, splits - 1);
          }));
}

/// What two coprime numbers divide, their product divides.
bool isMultiple(Facts &facts, algebra::Expression goal, VariableId modulus, unsigned splits) {
  return facts.modulo(facts.valueOf(modulus)).vanishes(goal) ||
         (splits > 0 && anyFactoring(facts, modulus,
                                     [&](VariableId a, VariableId b) {
                                       return (provesUnit(facts, a, b) ||
                                               provesUnit(facts, b, a)) &&
                                              isMultiple(facts, goal, a, splits - 1) &&
                                              isMultiple(facts, goal, b, splits - 1);
                                     })) ||
         Powers(facts, modulus).vanishes(goal);
}

bool isOddByFactors(Facts &facts, VariableId scalar, unsigned splits) {
  return facts.modulo(facts.ledger().integer(2)).isUnit(facts.valueOf(scalar)) ||
         (facts.isPrime(scalar) && facts.bounds().provesAtLeast(scalar, 3)) ||
         (splits > 0 && anyFactoring(facts, scalar, [&](VariableId a, VariableId b) {
            return isOddByFactors(facts, a, splits - 1) && isOddByFactors(facts, b, splits - 1);
          }));
}

/// Zero is no unit modulo a number above 1.
bool isUnitSomewhere(Facts &facts, VariableId scalar, VariableId modulus, unsigned splits) {
  return (facts.modulo(facts.valueOf(modulus)).isUnit(facts.valueOf(scalar)) &&
          facts.bounds().provesAtLeast(modulus, 2)) ||
         (splits > 0 && anyFactoring(facts, modulus, [&](VariableId a, VariableId b) {
            return isUnitSomewhere(facts, scalar, a, splits - 1) ||
                   isUnitSomewhere(facts, scalar, b, splits - 1);
          }));
}

} // namespace

std::vector<VariableId> moduliOf(const Facts &facts) {
  std::vector<VariableId> moduli;
  for (const VariableId id : facts.nodes())
    if (const ir::Expr &node = facts.operation().valueOf(id);
        (node.op == ir::Op::Modulo || node.op == ir::Op::Residue) &&
        !llvm::is_contained(moduli, node.input(1)))
      moduli.push_back(node.input(1));
  return moduli;
}

bool provesSameNumber(Facts &facts, VariableId a, VariableId b,
                      const std::vector<VariableId> &moduli) {
  Bounds &bounds = facts.bounds();
  const std::optional<VariableId> own = facts.modulusOf(a);
  if (own && own == facts.modulusOf(b) &&
      isMultiple(facts, facts.valueOf(a) - facts.valueOf(b), *own, maxSplits))
    return true;
  const algebra::Expression difference = facts.numberOf(a) - facts.numberOf(b);
  if (facts.integers().vanishes(difference) ||
      bounds.proves(smt::apply("=", {bounds.term(a), bounds.term(b)})))
    return true;
  // The only multiple of m between -m and m is 0.
  return llvm::any_of(moduli, [&](VariableId modulus) {
    const smt::Term m = bounds.term(modulus);
    return (own != modulus || facts.modulusOf(b) != modulus) &&
           isMultiple(facts, difference, modulus, maxSplits) &&
           bounds.proves(smt::apply(
               "<", {smt::apply("-", {m}), smt::apply("-", {bounds.term(a), bounds.term(b)}), m}));
  });
}

bool provesSamePoint(Facts &facts, VariableId a, VariableId b, bool orOpposite) {
  return facts.points().vanishes(facts.valueOf(a) - facts.valueOf(b)) ||
         (orOpposite && facts.points().vanishes(facts.valueOf(a) + facts.valueOf(b)));
}

bool provesUnit(Facts &facts, VariableId value, VariableId modulus) {
  return isUnitByFactors(facts, value, modulus, maxSplits);
}

bool provesOdd(Facts &facts, VariableId scalar) {
  return isOddByFactors(facts, scalar, maxSplits);
}

bool provesPositive(Facts &facts, VariableId scalar) {
  Bounds &bounds = facts.bounds();
  if (bounds.provesAtLeast(scalar, 1))
    return true;
  Relations &parities = facts.modulo(facts.ledger().integer(2));
  for (const VariableId prime : facts.primes())
    if (provesOdd(facts, prime)) {
      bounds.assume(smt::apply("distinct", {bounds.term(prime), "2"}));
      const algebra::Expression even = facts.valueOf(prime) - facts.ledger().integer(1);
      if (!parities.vanishes(even))
        parities.add(even);
    }
  if (!parities.isUnit(facts.valueOf(scalar)) &&
      !llvm::any_of(moduliOf(facts),
                    [&](VariableId modulus) { return isUnitSomewhere(facts, scalar, modulus, 1); }))
    return false;
  bounds.assume(smt::apply("distinct", {bounds.term(scalar), "0"}));
  return bounds.provesAtLeast(scalar, 0);
}

} // namespace atomc::verify::operations
