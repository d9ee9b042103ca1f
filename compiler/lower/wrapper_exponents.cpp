#include "lower/scalars.h"
#include "lower/wrapper.h"

namespace atomc::lower {
namespace {

class ExponentMaker {
public:
  ExponentMaker(Integers &integers, const WrapperPlan &plan)
      : integers_(integers), builder_(integers.builder()), plan_(plan), wrapper_(plan.wrapper),
        out_(addBytes("exponents", false)), inputs_(addInputs()), cells_(integers, plan.options),
        randomness_(integers, cells_, addSource()), scalars_(integers, cells_, randomness_),
        status_(integers) {}

  Integer run() {
    countUses();
    for (const auto &[index, bytes] : inputs_)
      loadParameter(index, bytes);
    for (const ir::Wrapper::Requirement &requirement : wrapper_.requirements) {
      builder_.comment("requires " + requirement.text);
      status_.add(Status::BadParameter, violates(requirement));
    }
    std::map<NodeId, Scalar> exponents;
    for (const NodeId call : wrapper_.calls())
      exponents.emplace(call, exponentOf(call));
    status_.add(Status::BadRandom, randomness_.hasFailed());
    for (const auto &[id, unit] : units_)
      status_.add(Status::BadRandom, unit.missing);
    // A secret that was not blinded must not reach a callee.
    for (const auto &[call, exponent] : exponents)
      scalars_.store({out_, plan_.exponentOffsets.at(call)},
                     (plan_.sizes.callLengths[call] + 7) / 8, exponent, status_.failed());
    return status_.value();
  }

private:
  using NodeId = ir::Wrapper::NodeId;
  using NodeOp = ir::Wrapper::Op;

  ObjectId addBytes(const std::string &name, bool readOnly = true) {
    return builder_.add(
        {.name = name, .storage = Object::Storage::Parameter, .bits = 8, .readOnly = readOnly});
  }

  std::map<unsigned, ObjectId> addInputs() {
    std::map<unsigned, ObjectId> inputs;
    for (unsigned index = 0; index < wrapper_.parameters.size(); ++index)
      if (!wrapper_.parameters[index].isElement() && plan_.isPassed(index))
        inputs[index] = addBytes(wrapper_.parameters[index].name + "_bytes");
    return inputs;
  }

  std::optional<ObjectId> addSource() {
    if (!plan_.options.randomized)
      return std::nullopt;
    return builder_.add({.name = "source",
                         .storage = Object::Storage::Parameter,
                         .cell = Object::Cell::RandomSource});
  }

  bool isConstant(NodeId id) const {
    return plan_.sizes.ranges[id].low == plan_.sizes.ranges[id].high;
  }

  /// The scalars from which a node is computed.
  std::vector<NodeId> inputsOf(NodeId id) const {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    if (node.op == NodeOp::Call)
      return {node.operands.begin() + 1, node.operands.end()};
    if (node.op == NodeOp::ModularInverse)
      return {node.operands[0], wrapper_.nodes[node.operands[0]].operands[1]};
    return isConstant(id) ? std::vector<NodeId>() : node.operands;
  }

  void countUses() {
    for (const ir::Wrapper::Requirement &requirement : wrapper_.requirements)
      for (const NodeId side : {requirement.left, requirement.right})
        ++usesLeft_[side];
    for (NodeId id = wrapper_.nodes.size(); id-- > 0;)
      if (wrapper_.nodes[id].op == NodeOp::Call || usesLeft_[id] > 0)
        for (const NodeId input : inputsOf(id))
          ++usesLeft_[input];
  }

  void loadParameter(unsigned index, ObjectId bytes) {
    const bool isExponent = index == ir::Wrapper::exponent;
    Integer tooLong;
    const Scalar value = scalars_.load(
        bytes, isExponent ? plan_.options.exponentBits : plan_.parameter(index).bits, &tooLong);
    status_.add(isExponent ? Status::BadExponent : Status::BadParameter, tooLong);
    for (NodeId id = 0; id < wrapper_.nodes.size(); ++id)
      if (wrapper_.nodes[id].op == NodeOp::Scalar && wrapper_.nodes[id].index == index)
        values_.emplace(id, value);
  }

  Integer violates(const ir::Wrapper::Requirement &requirement) {
    const ir::Op op = requirement.comparison;
    const Scalar left = take(requirement.left);
    const Scalar right = take(requirement.right);
    if (op == ir::Op::Equal || op == ir::Op::NotEqual) {
      const Integer below = scalars_.less(left, right);
      const Integer differ = integers_.apply(Op::Or, below, scalars_.less(right, left), {0, 1});
      return op == ir::Op::Equal ? differ : integers_.invert(differ);
    }
    const bool mirrored = op == ir::Op::Greater || op == ir::Op::LessEqual;
    const Integer less = mirrored ? scalars_.less(right, left) : scalars_.less(left, right);
    return op == ir::Op::Less || op == ir::Op::Greater ? integers_.invert(less) : less;
  }

  /// One use of a node's value. After the last, its storage is free.
  Scalar take(NodeId id) {
    if (!values_.contains(id))
      values_.emplace(id, compute(id));
    return --usesLeft_[id] == 0 ? std::move(values_.extract(id).mapped()) : values_.at(id);
  }

  Scalar compute(NodeId id) {
    const ir::Wrapper::Node &node = wrapper_.nodes[id];
    if (isConstant(id) && node.op != NodeOp::ModularInverse)
      return scalars_.constant(plan_.sizes.ranges[id].low);
    if (node.op == NodeOp::Scalar)
      return scalars_.constant(*plan_.parameter(node.index).value);
    std::vector<Scalar> inputs;
    for (const NodeId input : inputsOf(id))
      inputs.push_back(take(input));
    builder_.comment(std::string(node.where.text().substr(0, node.where.text().find('\n'))));
    switch (node.op) {
    case NodeOp::Random:
      return scalars_.random(inputs[0]);
    case NodeOp::Coprime:
      return units_.emplace(id, scalars_.randomUnit(inputs[0].range.length(), inputs[1]))
          .first->second.value;
    case NodeOp::ModularInverse: {
      // A unit that was folded is 1.
      const auto unit = units_.find(node.operands[0]);
      return unit == units_.end() ? scalars_.apply(NodeOp::Modulo, inputs[0], inputs[1])
                                  : scalars_.inverse(unit->second, inputs[1]);
    }
    default:
      return scalars_.apply(node.op, inputs[0], inputs[1]);
    }
  }

  Scalar exponentOf(NodeId id) {
    const ir::Wrapper::Node &call = wrapper_.nodes[id];
    Scalar exponent = take(call.operands[1]);
    if (!call.setsTopBit())
      return exponent;
    builder_.comment("A multiple of the order sets the top bit");
    const Scalar top = scalars_.constant(mpz_class(1) << (plan_.sizes.callLengths[id] - 1));
    const Scalar negated = scalars_.apply(NodeOp::Subtract, scalars_.constant(0), top);
    const Scalar rest = scalars_.apply(NodeOp::Modulo, negated, take(call.operands[2]));
    return scalars_.apply(NodeOp::Add, scalars_.apply(NodeOp::Add, top, rest), exponent);
  }

  Integers &integers_;
  Builder &builder_;
  const WrapperPlan &plan_;
  const ir::Wrapper &wrapper_;
  ObjectId out_;
  std::map<unsigned, ObjectId> inputs_;
  Cells cells_;
  Randomness randomness_;
  Scalars scalars_;
  FirstFailure status_;
  std::map<NodeId, unsigned> usesLeft_;
  std::map<NodeId, Scalar> values_;
  std::map<NodeId, Scalars::Unit> units_;
};

} // namespace

WrapperPlan::WrapperPlan(const ir::Wrapper &planned, const Options &given)
    : wrapper(planned), options(given) {
  sizes = sizesOf(wrapper, options.exponentBits, options.parameters);
  for (const ir::Wrapper::NodeId call : wrapper.calls()) {
    exponentOffsets[call] = exponentBytes;
    exponentBytes += (sizes.callLengths[call] + 7) / 8;
    symbols[call] = options.name + "_run_callee" + std::to_string(wrapper.nodes[call].index) + '_' +
                    std::to_string(sizes.callLengths[call]);
  }
}

Integer lowerExponents(Integers &integers, const WrapperPlan &plan) {
  return ExponentMaker(integers, plan).run();
}

} // namespace atomc::lower
