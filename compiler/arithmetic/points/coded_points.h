#pragma once

#include "arithmetic/points/field_calls.h"
#include "arithmetic/points/pairing.h"

namespace atomc::arithmetic {

/// How a group schedule's points are held under `--protect power`, by runtime/curve/coded.
struct CodedPoints {
  /// What the limbs of a coordinate are, for the pad that a selection adds to them. If the field
  /// has selections of its own, they are used instead.
  enum class Limbs { Delegated, BelowPrime, BelowBarrettModulus, Polynomial };

  /// `field` is the arithmetic below.
  CodedPoints(const Pairing &pairing, const Arithmetic &field, bool shifts);

  Limbs limbs = Limbs::Delegated;
  /// Whether points are held as for ShiftedPrograms. If not, a flag disguises the neutral element.
  bool shifted = false;
};

/// Gives the curve's layer its points, their operations and their selections.
void addCodedPoints(Layer &layer, Storage &storage, const Pairing &pairing,
                    const CodedPoints &points, const LayerRequest &request);

} // namespace atomc::arithmetic
