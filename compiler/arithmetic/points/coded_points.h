#pragma once

#include "arithmetic/points/field_calls.h"
#include "arithmetic/points/pairing.h"

#include <string>
#include <vector>

namespace atomc::arithmetic {

/// How a group schedule's points are held under `--protect power`, by runtime/curve/coded.
struct CodedPoints {
  /// What the limbs of a coordinate are, for the pad that a selection adds to them. If the field
  /// has selections of its own, they are used instead.
  enum class Limbs { Delegated, BelowPrime, BelowBarrettModulus, Polynomial };

  /// `field` is the arithmetic below. A flag beside complete formulas would discard a faulty sum,
  /// so a schedule that resists safe errors gets none.
  CodedPoints(const Pairing &pairing, const Arithmetic &field, bool resistsSafeErrors);

  Limbs limbs = Limbs::Delegated;
  bool disguisesNeutral = true;
  /// Sentences for the header: what a power trace may still show.
  std::vector<std::string> leaks;
};

/// Gives the curve's layer its points, their operations and their selections.
void addCodedPoints(Layer &layer, Storage &storage, const Pairing &pairing,
                    const CodedPoints &points, const LayerRequest &request);

} // namespace atomc::arithmetic
