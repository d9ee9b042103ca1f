#include "algebra/identity.h"
#include "verify/cofactors.h"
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

class PowerProof {
public:
  explicit PowerProof(const ir::Wrapper &wrapper) : wrapper_(wrapper) {
    for (NodeId id = 0; id < wrapper.nodes.size(); ++id)
      values_.push_back(valueOf(id));
    for (const ir::Wrapper::Assumption &assumption : wrapper.assumptions)
      assume(assumption);
    for (const ir::Wrapper::Requirement &requirement : wrapper.requirements)
      if (requirement.comparison == ir::Op::Equal)
        relations_.push_back(values_[requirement.left] - values_[requirement.right]);
  }

  bool prove(Prover &prover) {
    const Expression goal =
        values_[wrapper_.result] - values_[ir::Wrapper::exponent] * values_[ir::Wrapper::base];
    const std::optional<Expression> multiples = findMultiples(goal, relations_, prover.deadline());
    if (!multiples)
      return false;
    smt::Script script(smt::Script::Logic::PolynomialIdentities,
                       "the logarithm of a wrapper's result, modulo what it assumes");
    algebra::claimIdentities(script, {goal - *multiples});
    prover.confirm("exponents", script);
    return true;
  }

  /// An element that the assumptions, taken together, are seen to leave no value but 1.
  std::optional<ir::Wrapper::NodeId> findTrivialElement(const Deadline &deadline) const {
    for (NodeId id = 0; id < wrapper_.nodes.size(); ++id)
      if ((id == ir::Wrapper::base || wrapper_.nodes[id].op == Op::RandomUnit) &&
          findMultiples(values_[id], relations_, deadline))
        return id;
    return std::nullopt;
  }

private:
  using Expression = algebra::Expression;
  using NodeId = ir::Wrapper::NodeId;
  using Op = ir::Wrapper::Op;

  Expression symbol(const char *prefix) {
    return graph_.variable(prefix + std::to_string(graph_.names().size()));
  }

  /// One division has one quotient, whether '/' or '%' asks for it.
  Expression quotientOf(const ir::Wrapper::Node &division) {
    const auto [entry, isNew] = quotients_.try_emplace(division.operands);
    if (isNew)
      entry->second = symbol("quotient");
    return entry->second;
  }

  Expression valueOf(NodeId id) {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    const auto operand = [&](unsigned at) { return values_[node.operands[at]]; };
    switch (node.op) {
    case Op::Constant:
      return graph_.integer(node.value);
    case Op::One:
      return graph_.integer(0);
    case Op::Add:
    case Op::Product:
      return operand(0) + operand(1);
    case Op::Square:
      return operand(0) + operand(0);
    case Op::Subtract:
      return operand(0) - operand(1);
    case Op::Inverse:
      return -operand(0);
    case Op::Multiply:
      return operand(0) * operand(1);
    case Op::Divide:
      return quotientOf(node);
    case Op::Modulo:
      return operand(0) - quotientOf(node) * operand(1);
    case Op::ModularInverse: {
      const Expression inverse = symbol("inverse");
      const Expression modulus = values_[wrapper_.nodes[node.operands[0]].operands[1]];
      relations_.push_back(inverse * operand(0) - symbol("quotient") * modulus - graph_.integer(1));
      return inverse;
    }
    case Op::Call:
      if (wrapper_.callsProcedure(id))
        return operand(0) * values_[ir::Wrapper::exponent];
      if (node.setsTopBit())
        return operand(0) * (operand(1) + symbol("multiple") * operand(2));
      return operand(0) * operand(1);
    default:
      return symbol(node.isElement() ? "logarithm" : "scalar");
    }
  }

  void assume(const ir::Wrapper::Assumption &assumption) {
    Expression sum = graph_.integer(0);
    for (const ir::Wrapper::Assumption::Factor &factor : assumption.factors)
      for (NodeId id = 0; id < wrapper_.nodes.size(); ++id) {
        const ir::Wrapper::Node &node = wrapper_.nodes[id];
        if (node.op == Op::Element && node.index == factor.element)
          sum = sum + values_[id] * values_[factor.exponent];
        else if (node.op == Op::RandomUnit && !factor.element)
          relations_.push_back(values_[id] * values_[factor.exponent]);
      }
    if (assumption.factors.front().element)
      relations_.push_back(sum);
  }

  const ir::Wrapper &wrapper_;
  algebra::Graph graph_;
  std::vector<Expression> values_;
  std::vector<Expression> relations_;
  std::map<std::vector<NodeId>, Expression> quotients_;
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
