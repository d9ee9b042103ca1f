#include "ir/integer_ops.h"
#include "ir/straight_line.h"
#include "lower/scalars.h"
#include "lower/wrapper.h"
#include "support/diagnostic.h"
#include <tuple>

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
    for (const ir::Expr &requirement : wrapper_.scalarRequirements) {
      builder_.comment("requires " + std::string(requirement.where.text()));
      status_.add(Status::BadParameter, violates(requirement));
    }
    std::vector<std::tuple<unsigned, unsigned, Scalar, bool>> outputs;
    for (const auto &[id, offset] : plan_.exponentOffsets) {
      const ir::Expr &node = wrapper_.valueOf(id);
      const unsigned bytes = plan_.bytesOfExponent(id);
      if (node.op == ir::Op::Select)
        outputs.emplace_back(offset, 1, take(node.input(0)), true);
      else
        for (unsigned pair = 0; pair < node.operands.size() / 2; ++pair)
          outputs.emplace_back(
              offset + pair * bytes, bytes, exponentOf(id, pair),
              node.op != ir::Op::Call ||
                  ir::calleeOf(wrapper_, id).parameters[ir::exponentOfPair(pair)].secret);
    }
    status_.add(Status::BadRandom, randomness_.hasFailed());
    for (const auto &[id, unit] : units_)
      status_.add(Status::BadRandom, unit.missing);
    // A secret that was not blinded must not reach a callee. Nor must a public exponent tell
    // anything of a secret, by being cleared.
    for (const auto &[offset, bytes, value, secret] : outputs)
      scalars_.store({out_, offset}, bytes, value,
                     secret ? status_.failed() : integers_.constant(0));
    scalars_.clearExponents();
    return status_.value();
  }

private:
  using VariableId = ir::VariableId;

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

  bool isConstant(VariableId id) const {
    return plan_.sizes.ranges[id].low == plan_.sizes.ranges[id].high;
  }

  /// The scalars from which a node is computed.
  std::vector<VariableId> inputsOf(VariableId id) const {
    const ir::Expr &node = wrapper_.valueOf(id);
    if (node.op == ir::Op::ModularInverse)
      return {node.input(0), wrapper_.valueOf(node.input(0)).input(1)};
    std::vector<VariableId> inputs;
    if (const auto chosen = plan_.settledChoice(id); chosen && !isConstant(id))
      inputs.push_back(*chosen);
    else if (node.isElement() || !isConstant(id))
      for (const ir::Expr &operand : node.operands)
        if (!operand.isElement())
          inputs.push_back(operand.variable);
    return inputs;
  }

  void countUses() {
    for (const ir::Expr &requirement : wrapper_.scalarRequirements)
      for (const VariableId side : {requirement.input(0), requirement.input(1)})
        ++usesLeft_[side];
    for (VariableId id = wrapper_.variables.size(); id-- > 0;)
      if (plan_.exponentOffsets.contains(id) || usesLeft_[id] > 0)
        for (const VariableId input : inputsOf(id))
          ++usesLeft_[input];
  }

  void loadParameter(unsigned index, ObjectId bytes) {
    const bool isExponent = index < ir::baseOfPair(wrapper_.pairs());
    Integer tooLong;
    const unsigned bits = isExponent ? plan_.options.exponentBits : plan_.parameter(index).bits;
    const Scalar value = isExponent && wrapper_.parameters[index].secret
                             ? scalars_.loadExponent(bytes, bits, &tooLong)
                             : scalars_.load(bytes, bits, &tooLong);
    status_.add(isExponent ? Status::BadExponent : Status::BadParameter, tooLong);
    for (VariableId id = 0; id < wrapper_.variables.size(); ++id)
      if (wrapper_.valueOf(id).op == ir::Op::Scalar && wrapper_.valueOf(id).index == index)
        values_.emplace(id, value);
  }

  Integer violates(const ir::Expr &requirement) {
    const ir::Op op = requirement.op;
    if (isConstant(requirement.input(0)) && isConstant(requirement.input(1)))
      return integers_.constant(ir::applyBinary(op, plan_.sizes.ranges[requirement.input(0)].low,
                                                plan_.sizes.ranges[requirement.input(1)].low) == 0);
    const Scalar left = take(requirement.input(0));
    const Scalar right = take(requirement.input(1));
    if (op == ir::Op::Equal || op == ir::Op::NotEqual) {
      const Integer differ = scalars_.differ(left, right);
      return op == ir::Op::Equal ? differ : integers_.invert(differ);
    }
    const bool mirrored = op == ir::Op::Greater || op == ir::Op::LessEqual;
    const Integer less = mirrored ? scalars_.less(right, left) : scalars_.less(left, right);
    return op == ir::Op::Less || op == ir::Op::Greater ? integers_.invert(less) : less;
  }

  /// One use of a node's value. After the last, its storage is free.
  Scalar take(VariableId id) {
    if (!values_.contains(id))
      values_.emplace(id, compute(id));
    return --usesLeft_[id] == 0 ? std::move(values_.extract(id).mapped()) : values_.at(id);
  }

  Scalar compute(VariableId id) {
    const ir::Expr &node = wrapper_.valueOf(id);
    if (isConstant(id) && node.op != ir::Op::ModularInverse)
      return scalars_.constant(plan_.sizes.ranges[id].low);
    if (node.op == ir::Op::Scalar)
      return scalars_.constant(*plan_.parameter(node.index).value);
    std::vector<Scalar> inputs;
    for (const VariableId input : inputsOf(id))
      inputs.push_back(take(input));
    builder_.comment(std::string(node.where.text().substr(0, node.where.text().find('\n'))));
    switch (node.op) {
    case ir::Op::Less: {
      // Its outcome, and whatever that chooses, would show in whole masks.
      if (builder_.machine().usesCodes())
        throw Error(node.where, "a power trace would show the outcome of this comparison",
                    "make the outcome the same for every exponent, as the library's 'glv' does, or "
                    "use --protect flow");
      const Integer less = scalars_.less(inputs[0], inputs[1]);
      const Scalar one = scalars_.constant(1);
      return scalars_.select(less, one, scalars_.constant(0));
    }
    case ir::Op::Select:
      if (plan_.settledChoice(id))
        return inputs[0];
      return scalars_.select(scalars_.less(scalars_.constant(0), inputs[0]), inputs[1], inputs[2]);
    case ir::Op::Random:
      return scalars_.random(inputs[0]);
    case ir::Op::Coprime:
      return units_
          .emplace(id, scalars_.randomUnit(plan_.sizes.ranges[node.input(0)].length(), inputs[1]))
          .first->second.value;
    case ir::Op::ModularInverse: {
      // A unit that was folded is 1.
      const auto unit = units_.find(node.input(0));
      return unit == units_.end() ? scalars_.apply(ir::Op::Modulo, inputs[0], inputs[1])
                                  : scalars_.inverse(unit->second, inputs[1]);
    }
    default:
      return scalars_.apply(node.op, inputs[0], inputs[1]);
    }
  }

  Scalar exponentOf(VariableId id, unsigned pair) {
    const ir::Expr &call = wrapper_.valueOf(id);
    Scalar exponent = take(call.input(ir::exponentOfPair(pair)));
    if (!call.setsTopBit())
      return exponent;
    return scalars_.withTopBit(exponent, plan_.sizes.callLengths[id], take(call.input(2)));
  }

  Integers &integers_;
  Builder &builder_;
  const WrapperPlan &plan_;
  const ir::Schedule &wrapper_;
  ObjectId out_;
  std::map<unsigned, ObjectId> inputs_;
  Cells cells_;
  Randomness randomness_;
  Scalars scalars_;
  FirstFailure status_;
  std::map<VariableId, unsigned> usesLeft_;
  std::map<VariableId, Scalar> values_;
  std::map<VariableId, Scalars::Unit> units_;
};

} // namespace

WrapperPlan::WrapperPlan(const ir::Schedule &planned, const Options &given)
    : wrapper(planned), options(given) {
  sizes = sizesOf(wrapper, options.exponentBits, options.parameters);
  for (const ir::VariableId call : ir::callsOf(wrapper)) {
    exponentOffsets[call] = exponentBytes;
    exponentBytes += ir::calleeOf(wrapper, call).pairs() * bytesOfExponent(call);
    symbols[call] = calleeSymbol(options.name, wrapper.valueOf(call).index, sizes.callLengths[call],
                                 hasFixedBase(call));
  }
  for (ir::VariableId id = 0; id < wrapper.variables.size(); ++id)
    if (const ir::Expr &node = wrapper.valueOf(id);
        node.op == ir::Op::Select && node.isElement() && !settledChoice(id))
      exponentOffsets[id] = exponentBytes++;
}

std::optional<ir::VariableId> WrapperPlan::settledChoice(ir::VariableId id) const {
  const ir::Expr &node = wrapper.valueOf(id);
  if (node.op != ir::Op::Select || !sizes.ranges[node.input(0)].isSingle())
    return std::nullopt;
  return node.input(sizes.ranges[node.input(0)].low != 0 ? 1 : 2);
}

Integer lowerExponents(Integers &integers, const WrapperPlan &plan) {
  return ExponentMaker(integers, plan).run();
}

} // namespace atomc::lower
