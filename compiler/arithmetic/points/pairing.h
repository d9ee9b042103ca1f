#pragma once

#include "arithmetic/points/field_program.h"
#include "curves/formulas/proof.h"

#include <map>

namespace atomc::arithmetic {

/// The formulas of a set that a group schedule can use, each with its proof.
struct ProvedFormulas {
  curves::FormulaSet set;
  std::map<curves::Role, formulas::FormulaProof> proofs;

  static ProvedFormulas prove(curves::FormulaSet set, const Deadline &deadline);
  bool allProved() const;
};

/// A curve's group operations. Each is right for every point of the curve.
struct GroupPrograms {
  unsigned coordinates = 0;
  /// Whether a point has a flag that marks it as infinity, whatever its coordinates hold.
  bool flagged = false;
  /// The inputs that guards handle, as in "P = Q".
  std::vector<std::string> guarded;

  /// P + Q, then P + Q and P - Q where Q came from `fromAffine`, and perhaps `rescale`.
  FieldProgram add;
  FieldProgram addBase;
  FieldProgram subtractBase;
  FieldProgram twice;
  FieldProgram negate;
  FieldProgram equal;
  FieldProgram neutral;
  FieldProgram generator;
  /// The same point with its Z multiplied by the second operand, or by 1 if that is zero. Only if
  /// coordinates are randomized.
  std::optional<FieldProgram> rescale;
  /// From and to x and y, side by side. The second answers whether the point is infinity.
  FieldProgram fromAffine;
  FieldProgram toAffine;
};

/// A curve that code is generated for.
struct Pairing {
  /// For a schedule whose registers are elements of the field.
  explicit Pairing(curves::Curve chosen) : curve(std::move(chosen)) {}
  /// For a group schedule. Throws Error unless the formulas are meant for the curve and guards can
  /// handle every input on which they fail.
  Pairing(curves::Curve chosen, ProvedFormulas proved, bool randomized);

  curves::Curve curve;
  std::optional<ProvedFormulas> formulas;
  std::optional<GroupPrograms> group;

  /// Whether the base and every other point that a schedule starts from get a random Z.
  bool randomizesCoordinates() const { return group && group->rescale; }

  /// A point as the number whose bytes are X and then Y, and back.
  mpz_class pack(const curves::Point &point) const;
  curves::Point unpack(const mpz_class &number) const;
};

} // namespace atomc::arithmetic
