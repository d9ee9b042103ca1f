#pragma once

#include "arithmetic/points/field_program.h"
#include "curves/formula_set.h"

namespace atomc::arithmetic {

/// Appends steps to a program. What the curve alone decides costs nothing at run time: operations
/// on constants, and sums and products with 0, 1 and -1.
class FieldBuilder {
public:
  explicit FieldBuilder(const curves::CurveGroup &curve) : curve_(curve), field_(curve.field) {}

  /// Marks the steps from now on as guards, or not.
  void setGuarding(bool guarding) { guarding_ = guarding; }

  Value coordinate(unsigned source, unsigned index);
  Value constant(const mpz_class &element);
  bool isConstant(Value value, const mpz_class &element) const;

  Value add(Value left, Value right);
  Value subtract(Value left, Value right);
  Value negate(Value value) { return subtract(constant(0), value); }
  Value multiply(Value left, Value right);
  Value square(Value value);
  Value power(Value value, unsigned exponent);
  Value invert(Value value) { return append(Op::Invert, {value}); }
  Value select(Value mask, Value chosen, Value otherwise);

  Value flag(unsigned source);
  Value truth(bool holds);
  Value equal(Value left, Value right);
  Value isZero(Value value) { return equal(value, constant(0)); }
  Value both(Value left, Value right);
  Value either(Value left, Value right);
  Value complement(Value mask);

  /// Performs a formula on these points, and gives the value of each of its steps. Its own dummy
  /// operations stay, except in a guard.
  std::vector<Value> perform(const curves::Formula &formula,
                             const std::vector<std::vector<Value>> &points);

  /// Gives the results their steps, less those that nothing needs.
  FieldProgram finish(FieldProgram results) const;

private:
  using Op = FieldStep::Op;

  Value append(FieldStep step);
  Value append(Op op, std::vector<Value> operands) { return append({op, std::move(operands)}); }
  const mpz_class *constantOf(Value value) const;
  std::optional<Value> negated(Value value) const;
  Value multiple(Value value, const mpz_class &factor);
  Value performStep(const curves::Formula &formula, const curves::Step &step,
                    const std::vector<Value> &values);

  const curves::CurveGroup &curve_;
  const curves::Field &field_;
  std::vector<FieldStep> steps_;
  std::vector<Value> dummies_;
  bool guarding_ = false;
  bool sharing_ = false;
};

} // namespace atomc::arithmetic
