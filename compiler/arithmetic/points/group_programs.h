#pragma once

#include "arithmetic/points/pairing.h"

namespace atomc::arithmetic {

/// A formula, and where it fails on one curve.
struct GuardedFormula {
  const curves::Formula *formula = nullptr;
  /// Whether P = Q needs the doubling.
  bool failsOnEqual = false;
  /// As in formulas::FormulaProof.
  std::optional<curves::ValueId> sameX;
  std::optional<curves::ValueId> samePoint;
};

/// The formulas to use. Without a doubling, `add` must not fail on P = Q. Without a negation, the
/// coordinates must pass canDeriveNegation.
struct GroupFormulas {
  GuardedFormula add;
  std::optional<GuardedFormula> mixedAdd;
  const curves::Formula *twice = nullptr;
  const curves::Formula *negate = nullptr;
  /// If not, every formula is right for every input, infinity included.
  bool flagged = false;
  /// Whether the base has a random Z, and so is no operand for a mixed addition.
  bool randomized = false;
  /// As for FinitePrograms.
  bool finite = false;
};

bool canDeriveNegation(const curves::Representation &representation);

GroupPrograms buildGroupPrograms(const curves::Curve &curve,
                                 const curves::Representation &representation,
                                 const GroupFormulas &formulas);

FinitePrograms buildFinitePrograms(const curves::Curve &curve,
                                   const curves::Representation &representation,
                                   GroupFormulas formulas);

ShiftedPrograms buildShiftedPrograms(const curves::Curve &curve,
                                     const curves::Representation &representation,
                                     GroupFormulas formulas);

/// Answers whether the operands x and y satisfy the curve's equation.
FieldProgram buildCurveTest(const curves::CurveGroup &curve);

} // namespace atomc::arithmetic
