#include "verify/integer_polynomial.h"
#include "verify/wrapper.h"

// Each element is a sum of the logarithms of parameters and random units, times polynomials in the
// scalars. A call multiplies by its exponent, which is its callee's contract. The result, less
// d * log m, must be a sum of multiples of relations: the assumptions, and the equations that
// define modular inverses. Z3 checks that identity, and carries out the wrapper's operations
// itself.
//
// This holds for a parameter that is no unit too: an assumption can then raise it only to the power
// 0, so its exponent in the result is exactly the claimed one.

namespace atomc::verify {
namespace {

/// One value, as a polynomial for the search and as a term for Z3.
struct Twin {
  IntegerPolynomial polynomial;
  smt::Term term;
};

class PowerProof {
public:
  explicit PowerProof(const ir::Wrapper &wrapper) : wrapper_(wrapper) {
    for (NodeId id = 0; id < wrapper.nodes.size(); ++id)
      values_.push_back(valueOf(id));
    for (const ir::Wrapper::Assumption &assumption : wrapper.assumptions)
      assume(assumption);
    for (const ir::Wrapper::Requirement &requirement : wrapper.requirements)
      if (requirement.comparison == ir::Op::Equal)
        relations_.push_back(minus(values_[requirement.left], values_[requirement.right]));
  }

  bool prove(Prover &prover) {
    const Twin goal = minus(values_[wrapper_.result],
                            times(values_[ir::Wrapper::exponent], values_[ir::Wrapper::base]));
    const auto cofactors = findCofactors(goal.polynomial, polynomials(), prover.deadline());
    if (!cofactors)
      return false;
    std::vector<smt::Term> multiples;
    multiples.reserve(relations_.size());
    for (std::size_t at = 0; at < relations_.size(); ++at)
      multiples.push_back(smt::apply("*", {termOf((*cofactors)[at]), relations_[at].term}));
    script_.claim(smt::apply("=", {goal.term, smt::fold("+", script_.number(0), multiples)}));
    prover.confirm("exponents", script_);
    return true;
  }

  /// An element that the assumptions, taken together, are seen to leave no value but 1.
  std::optional<ir::Wrapper::NodeId> findTrivialElement(const Deadline &deadline) const {
    for (NodeId id = 0; id < wrapper_.nodes.size(); ++id)
      if ((id == ir::Wrapper::base || wrapper_.nodes[id].op == Op::RandomUnit) &&
          findCofactors(values_[id].polynomial, polynomials(), deadline))
        return id;
    return std::nullopt;
  }

private:
  using NodeId = ir::Wrapper::NodeId;
  using Op = ir::Wrapper::Op;

  std::vector<IntegerPolynomial> polynomials() const {
    std::vector<IntegerPolynomial> relations;
    relations.reserve(relations_.size());
    for (const Twin &relation : relations_)
      relations.push_back(relation.polynomial);
    return relations;
  }

  Twin symbol(const char *prefix) {
    const unsigned id = names_.size();
    names_.push_back(script_.variable(prefix + std::to_string(id)));
    return {IntegerPolynomial::variable(id), names_.back()};
  }
  Twin constant(const mpz_class &value) const {
    return {IntegerPolynomial::constant(value), script_.number(value)};
  }
  Twin plus(const Twin &a, const Twin &b) {
    return {a.polynomial + b.polynomial, script_.define(smt::apply("+", {a.term, b.term}))};
  }
  Twin minus(const Twin &a, const Twin &b) {
    return {a.polynomial - b.polynomial, script_.define(smt::apply("-", {a.term, b.term}))};
  }
  Twin times(const Twin &a, const Twin &b) {
    return {a.polynomial * b.polynomial, script_.define(smt::apply("*", {a.term, b.term}))};
  }

  smt::Term termOf(const IntegerPolynomial &polynomial) const {
    std::vector<smt::Term> terms;
    for (const auto &[monomial, coefficient] : polynomial.terms) {
      std::vector<smt::Term> factors{script_.number(coefficient)};
      for (const unsigned variable : monomial)
        factors.push_back(names_[variable]);
      terms.push_back(smt::fold("*", {}, factors));
    }
    return smt::fold("+", script_.number(0), terms);
  }

  /// One division has one quotient, whether '/' or '%' asks for it.
  Twin quotientOf(const ir::Wrapper::Node &division) {
    const auto [entry, isNew] = quotients_.try_emplace(division.operands);
    if (isNew)
      entry->second = symbol("quotient");
    return entry->second;
  }

  Twin valueOf(NodeId id) {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    const auto operand = [&](unsigned at) -> const Twin & { return values_[node.operands[at]]; };
    switch (node.op) {
    case Op::Constant:
      return constant(node.value);
    case Op::One:
      return constant(0);
    case Op::Add:
    case Op::Product:
      return plus(operand(0), operand(1));
    case Op::Square:
      return plus(operand(0), operand(0));
    case Op::Subtract:
      return minus(operand(0), operand(1));
    case Op::Inverse:
      return minus(constant(0), operand(0));
    case Op::Multiply:
      return times(operand(0), operand(1));
    case Op::Divide:
      return quotientOf(node);
    case Op::Modulo:
      return minus(operand(0), times(quotientOf(node), operand(1)));
    case Op::ModularInverse: {
      Twin inverse = symbol("inverse");
      const Twin &modulus = values_[wrapper_.nodes[node.operands[0]].operands[1]];
      const Twin excess = times(symbol("quotient"), modulus);
      relations_.push_back(minus(times(inverse, operand(0)), plus(excess, constant(1))));
      return inverse;
    }
    case Op::Call:
      if (wrapper_.callsProcedure(id))
        return times(operand(0), values_[ir::Wrapper::exponent]);
      if (node.setsTopBit())
        return times(operand(0), plus(operand(1), times(symbol("multiple"), operand(2))));
      return times(operand(0), operand(1));
    default:
      return symbol(node.isElement() ? "logarithm" : "scalar");
    }
  }

  void assume(const ir::Wrapper::Assumption &assumption) {
    Twin sum = constant(0);
    for (const ir::Wrapper::Assumption::Factor &factor : assumption.factors)
      for (NodeId id = 0; id < wrapper_.nodes.size(); ++id) {
        const ir::Wrapper::Node &node = wrapper_.nodes[id];
        if (node.op == Op::Element && node.index == factor.element)
          sum = plus(sum, times(values_[id], values_[factor.exponent]));
        else if (node.op == Op::RandomUnit && !factor.element)
          relations_.push_back(times(values_[id], values_[factor.exponent]));
      }
    if (assumption.factors.front().element)
      relations_.push_back(std::move(sum));
  }

  const ir::Wrapper &wrapper_;
  smt::Script script_{smt::Script::Logic::PolynomialIdentities,
                      "the logarithm of a wrapper's result, modulo what it assumes"};
  std::vector<smt::Term> names_;
  std::vector<Twin> values_;
  std::vector<Twin> relations_;
  std::map<std::vector<NodeId>, Twin> quotients_;
};

} // namespace

Attempt proveWrapperPower(const ir::Schedule &schedule, Prover &prover) {
  const ir::Wrapper &wrapper = *schedule.wrapper;
  PowerProof proof(wrapper);
  if (const auto trivial = proof.findTrivialElement(prover.deadline()))
    return Stuck{wrapper.nodes[*trivial].where,
                 "the assumptions hold only where this is 1, so a proof would say nothing"};
  if (proof.prove(prover))
    return std::nullopt;
  return Stuck{wrapper.nodes[wrapper.result].where,
               "the exponents in the result could not be shown to come to " +
                   schedule.exponentName};
}

} // namespace atomc::verify
