#pragma once

#include "curves/pairing.h"

namespace atomc::curves {

/// A formula, and where it fails on one curve.
struct GuardedFormula {
  const arith::Formula *formula = nullptr;
  /// Whether P = Q needs the doubling.
  bool failsOnEqual = false;
  /// As in formulas::FormulaProof.
  std::optional<arith::ValueId> sameX;
  std::optional<arith::ValueId> samePoint;
};

/// The formulas to use. Without a doubling, `add` must not fail on P = Q. Without a negation, the
/// coordinates must pass canDeriveNegation.
struct GroupFormulas {
  GuardedFormula add;
  std::optional<GuardedFormula> mixedAdd;
  const arith::Formula *twice = nullptr;
  const arith::Formula *negate = nullptr;
  /// If not, every formula is right for every input, infinity included.
  bool flagged = false;
  /// Whether the base has a random Z, and so is no operand for a mixed addition.
  bool randomized = false;
};

bool canDeriveNegation(const arith::Representation &representation);

GroupPrograms buildGroupPrograms(const arith::Curve &curve,
                                 const arith::Representation &representation,
                                 const GroupFormulas &formulas);

/// Answers whether the operands x and y satisfy the curve's equation.
FieldProgram buildCurveTest(const arith::CurveGroup &curve);

} // namespace atomc::curves
