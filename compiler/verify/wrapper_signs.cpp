#include "verify/wrapper.h"

#include "eval/requirement_encoder.h"

// Each scalar is a variable, with the linear facts that its operator gives. The facts about a node
// are assumed only once its own claim is proved, and `requires` only after the claims about the
// nodes that it reads.

namespace atomc::verify {
namespace {

class SignProof {
public:
  SignProof(const ir::Wrapper &wrapper, Prover &prover) : wrapper_(wrapper), prover_(prover) {}

  Attempt prove() {
    for (const ir::Wrapper::Requirement &requirement : wrapper_.requirements) {
      for (const NodeId side : {requirement.left, requirement.right})
        if (Attempt stuck = visit(side))
          return stuck;
      facts_.assume(smt::apply(eval::integerFunction(requirement.comparison),
                               {term(requirement.left), term(requirement.right)}));
    }
    for (NodeId id = 0; id < wrapper_.nodes.size(); ++id)
      if (Attempt stuck = visit(id))
        return stuck;
    return std::nullopt;
  }

private:
  using NodeId = ir::Wrapper::NodeId;
  using Op = ir::Wrapper::Op;

  smt::Term term(NodeId id) {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    return node.op == Op::Constant ? facts_.number(node.value)
                                   : facts_.variable("s" + std::to_string(id));
  }
  static smt::Term ordered(const std::vector<smt::Term> &terms) { return smt::apply("<=", terms); }
  void assumeIf(const std::vector<smt::Term> &conditions, const smt::Term &fact) {
    facts_.assume(smt::apply("=>", {smt::allOf(conditions), fact}));
  }
  void assumeBelow(NodeId id, NodeId bound) {
    facts_.assume(ordered({"0", term(id), smt::apply("-", {term(bound), "1"})}));
  }

  Attempt visit(NodeId id) {
    if (!visited_.insert(id).second)
      return std::nullopt;
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    for (const NodeId operand : node.operands)
      if (Attempt stuck = visit(operand))
        return stuck;
    const auto claim = [&](unsigned operand, const char *least, const char *what) -> Attempt {
      const smt::Term goal = ordered({least, term(node.operands[operand])});
      smt::Script script = facts_;
      script.claim(goal);
      if (prover_.proves("signs", script))
        return std::nullopt;
      return Stuck{node.where, std::string("it could not be shown that ") + what};
    };
    Attempt stuck;
    if (node.op == Op::PowerOfTwo)
      stuck = claim(0, "0", "this count is not negative");
    else if (node.op == Op::Divide || node.op == Op::Modulo || node.op == Op::Coprime)
      stuck = claim(1, "1", "this divisor or modulus is positive");
    else if (node.op == Op::Random)
      stuck = claim(0, "1", "this bound is positive");
    else if (node.op == Op::Call)
      stuck = claim(1, "0", "this exponent is not negative");
    if (!stuck && node.setsTopBit())
      stuck = claim(2, "1", "the order of this base is positive");
    if (!stuck)
      describe(id);
    return stuck;
  }

  void describe(NodeId id) {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    if (node.isElement() || node.op == Op::Constant)
      return;
    const smt::Term value = term(id);
    const auto operand = [&](unsigned at) { return term(node.operands[at]); };
    switch (node.op) {
    case Op::Scalar:
      return facts_.assume(ordered({"0", value}));
    case Op::Length:
    case Op::BlindingBits:
      return facts_.assume(ordered({"1", value}));
    case Op::PowerOfTwo:
      return describePower(id);
    case Op::Add:
    case Op::Subtract:
      return facts_.assume(smt::apply(
          "=", {value, smt::apply(node.op == Op::Add ? "+" : "-", {operand(0), operand(1)})}));
    case Op::Multiply:
      return describeProduct(id);
    case Op::Divide:
      return assumeIf({ordered({"0", operand(0)})}, ordered({"0", value, operand(0)}));
    case Op::Modulo:
      assumeIf({ordered({"0", operand(0)})}, ordered({value, operand(0)}));
      return assumeBelow(id, node.operands[1]);
    case Op::Random:
      return assumeBelow(id, node.operands[0]);
    case Op::Coprime:
      return facts_.assume(ordered({"1", value, operand(0)}));
    default:
      return assumeBelow(id, wrapper_.nodes[node.operands[0]].operands[1]);
    }
  }

  void describeProduct(NodeId id) {
    const std::vector<NodeId> &factors = wrapper_.nodes[id].operands;
    for (const auto &[a, b] : {std::pair(factors[0], factors[1]), {factors[1], factors[0]}}) {
      if (wrapper_.nodes[a].op == Op::Constant)
        return facts_.assume(smt::apply("=", {term(id), smt::apply("*", {term(a), term(b)})}));
      assumeIf({ordered({"1", term(a)}), ordered({"0", term(b)})}, ordered({term(b), term(id)}));
      assumeIf({smt::apply("=", {"0", term(a)})}, smt::apply("=", {"0", term(id)}));
    }
  }

  /// Powers grow with their counts, and a scalar is below 2 to its length.
  void describePower(NodeId id) {
    const auto countOf = [&](NodeId power) { return term(wrapper_.nodes[power].operands[0]); };
    facts_.assume(ordered({"1", term(id)}));
    for (const NodeId other : powers_)
      for (const auto &[a, b] : {std::pair(id, other), {other, id}})
        assumeIf({ordered({countOf(a), countOf(b)})}, ordered({term(a), term(b)}));
    powers_.push_back(id);
    for (const NodeId length : visited_)
      if (const ir::Wrapper::Node &node = wrapper_.nodes[length]; node.op == Op::Length)
        assumeIf({ordered({term(length), countOf(id)})},
                 smt::apply("<", {term(node.operands[0]), term(id)}));
  }

  const ir::Wrapper &wrapper_;
  Prover &prover_;
  smt::Script facts_{smt::Script::Logic::LinearIntegers, "the sign of a wrapper's scalar"};
  std::set<NodeId> visited_;
  std::vector<NodeId> powers_;
};

} // namespace

Attempt proveWrapperSigns(const ir::Wrapper &wrapper, Prover &prover) {
  return SignProof(wrapper, prover).prove();
}

} // namespace atomc::verify
