#include "arithmetic/points/field_builder.h"

#include "support/number.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>
#include <stdexcept>

namespace atomc::arithmetic {
namespace {

/// A product with a literal up to this is a few sums.
constexpr int largestSummedFactor = 32;

} // namespace

/// A formula's own operations are performed as written, and never take an earlier step's value.
Value FieldBuilder::append(FieldStep step) {
  if (guarding_ || sharing_ || step.operands.empty()) {
    const auto same = llvm::find_if(steps_, [&](const FieldStep &other) {
      return other.op == step.op && other.operands == step.operands &&
             other.source == step.source && other.coordinate == step.coordinate &&
             other.constant == step.constant;
    });
    if (same != steps_.end())
      return same - steps_.begin();
  }
  step.guard = guarding_;
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

const mpz_class *FieldBuilder::constantOf(Value value) const {
  const FieldStep &step = steps_[value];
  return step.op == Op::Constant || step.op == Op::Truth ? &step.constant : nullptr;
}

bool FieldBuilder::isConstant(Value value, const mpz_class &element) const {
  return constantOf(value) && *constantOf(value) == element;
}

std::optional<Value> FieldBuilder::negated(Value value) const {
  const FieldStep &step = steps_[value];
  if (step.op == Op::Subtract && isConstant(step.operands[0], 0))
    return step.operands[1];
  return std::nullopt;
}

Value FieldBuilder::coordinate(unsigned source, unsigned index) {
  return append({.op = Op::Coordinate, .source = source, .coordinate = index});
}

Value FieldBuilder::constant(const mpz_class &element) {
  return append({.op = Op::Constant, .constant = element});
}

Value FieldBuilder::add(Value left, Value right) {
  if (constantOf(left) && constantOf(right))
    return constant(field_.add(*constantOf(left), *constantOf(right)));
  for (const auto &[one, other] : {std::pair(left, right), {right, left}}) {
    if (isConstant(other, 0))
      return one;
    if (const std::optional<Value> positive = negated(other))
      return subtract(one, *positive);
  }
  return append(Op::Add, {left, right});
}

Value FieldBuilder::subtract(Value left, Value right) {
  if (field_.isBinary())
    return add(left, right);
  if (constantOf(left) && constantOf(right))
    return constant(field_.subtract(*constantOf(left), *constantOf(right)));
  if (isConstant(right, 0))
    return left;
  if (const std::optional<Value> positive = negated(right))
    return add(left, *positive);
  return append(Op::Subtract, {left, right});
}

Value FieldBuilder::multiply(Value left, Value right) {
  if (constantOf(left) && constantOf(right))
    return constant(field_.multiply(*constantOf(left), *constantOf(right)));
  for (const auto &[one, other] : {std::pair(left, right), {right, left}}) {
    if (isConstant(other, 0))
      return other;
    if (isConstant(other, 1))
      return one;
    if (isConstant(other, field_.negate(1)))
      return negate(one);
  }
  return append(Op::Multiply, {left, right});
}

Value FieldBuilder::square(Value value) {
  return constantOf(value) ? multiply(value, value) : append(Op::Square, {value});
}

Value FieldBuilder::power(Value value, unsigned exponent) {
  if (exponent < 2)
    return exponent == 0 ? constant(1) : value;
  const llvm::SaveAndRestore sharing(sharing_, true);
  return exponent % 2 == 0 ? square(power(value, exponent / 2))
                           : multiply(power(value, exponent - 1), value);
}

Value FieldBuilder::multiple(Value value, const mpz_class &factor) {
  if (field_.isBinary() || factor == 0 || abs(factor) > largestSummedFactor)
    return multiply(value, constant(field_.integer(factor)));
  if (factor < 0)
    return negate(multiple(value, -factor));
  Value sum = value;
  for (unsigned bit = bitLength(factor) - 1; bit-- > 0;) {
    sum = add(sum, sum);
    if (mpz_tstbit(factor.get_mpz_t(), bit))
      sum = add(sum, value);
  }
  return sum;
}

Value FieldBuilder::select(Value mask, Value chosen, Value otherwise) {
  if (chosen == otherwise || isConstant(mask, 0))
    return otherwise;
  if (steps_[chosen].isMask()) {
    // As arguments of one call, these would be appended in an order that the compiler picks.
    const Value unchosen = both(complement(mask), otherwise);
    return either(both(mask, chosen), unchosen);
  }
  return constantOf(mask) ? chosen : append(Op::Select, {mask, chosen, otherwise});
}

Value FieldBuilder::flag(unsigned source) {
  return append({.op = Op::Flag, .source = source});
}

Value FieldBuilder::truth(bool holds) {
  return append({.op = Op::Truth, .constant = holds ? 1 : 0});
}

Value FieldBuilder::equal(Value left, Value right) {
  if (constantOf(left) && constantOf(right))
    return truth(left == right);
  return append(Op::Equal, {left, right});
}

Value FieldBuilder::both(Value left, Value right) {
  if (constantOf(right))
    std::swap(left, right);
  if (constantOf(left))
    return isConstant(left, 0) ? left : right;
  return append(Op::And, {left, right});
}

Value FieldBuilder::either(Value left, Value right) {
  if (constantOf(right))
    std::swap(left, right);
  if (constantOf(left))
    return isConstant(left, 0) ? right : left;
  return append(Op::Or, {left, right});
}

Value FieldBuilder::complement(Value mask) {
  return constantOf(mask) ? truth(isConstant(mask, 0)) : append(Op::Not, {mask});
}

Value FieldBuilder::performStep(const curves::Formula &formula, const curves::Step &step,
                                const std::vector<Value> &values) {
  using Written = curves::Step::Op;
  const Value left = values[step.left];
  const Value right = values[step.right];
  switch (step.op) {
  case Written::Add:
    return add(left, right);
  case Written::Subtract:
    return subtract(left, right);
  case Written::Multiply:
    for (const auto &[factor, other] : {std::pair(step.left, right), {step.right, left}})
      if (formula.steps[factor].op == Written::Literal)
        return multiple(other, formula.steps[factor].literal);
    return multiply(left, right);
  case Written::Negate:
    return negate(left);
  case Written::Square:
    return square(left);
  case Written::Halve:
    return constantOf(left) ? constant(field_.divide(*constantOf(left), field_.integer(2)))
                            : append(Op::Halve, {left});
  case Written::Invert:
    return constantOf(left) ? constant(field_.invert(*constantOf(left)).value_or(0)) : invert(left);
  default:
    throw std::logic_error("a formula's step is neither an operation nor precomputed");
  }
}

std::vector<Value> FieldBuilder::perform(const curves::Formula &formula,
                                         const std::vector<std::vector<Value>> &points) {
  std::vector<Value> values(formula.steps.size());
  for (const auto &[input, point] : llvm::zip_equal(formula.inputs, points))
    for (const auto &[id, value] : llvm::zip_equal(input.values, point))
      values[id] = value;

  std::set<curves::ValueId> unused;
  const std::vector<mpz_class> precomputed = formula.precompute(curve_).value();
  for (const auto &[id, step] : llvm::enumerate(formula.steps)) {
    if (step.precomputed) {
      values[id] = constant(precomputed[id]);
    } else if (step.op != curves::Step::Op::Input) {
      values[id] = performStep(formula, step, values);
      unused.erase(step.left);
      unused.erase(step.operandCount() == 2 ? step.right : step.left);
      unused.insert(id);
    }
  }
  for (const curves::ValueId id : formula.outputs[0].values)
    unused.erase(id);
  if (!guarding_)
    for (const curves::ValueId id : unused)
      dummies_.push_back(values[id]);
  return values;
}

FieldProgram FieldBuilder::finish(FieldProgram results) const {
  const auto forEachResult = [&](const auto &visit) {
    llvm::for_each(results.coordinates, visit);
    for (std::optional<Value> *mask : {&results.flag, &results.answer})
      if (*mask)
        visit(**mask);
  };
  std::vector<bool> needed(steps_.size());
  const auto need = [&](Value value) { needed[value] = true; };
  forEachResult(need);
  llvm::for_each(dummies_, need);
  for (Value value = steps_.size(); value-- > 0;)
    if (needed[value])
      llvm::for_each(steps_[value].operands, need);

  std::vector<Value> renumbered(steps_.size());
  const auto renumber = [&](Value &value) { value = renumbered[value]; };
  for (Value value = 0; value < steps_.size(); ++value) {
    if (!needed[value])
      continue;
    renumbered[value] = results.steps.size();
    llvm::for_each(results.steps.emplace_back(steps_[value]).operands, renumber);
  }
  forEachResult(renumber);
  return results;
}

} // namespace atomc::arithmetic
