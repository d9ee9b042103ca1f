#pragma once

#include "arithmetic/arithmetic.h"

#include <optional>

namespace atomc::arithmetic {

/// How runtime/curve/coded/padded holds the points of one curve.
struct PaddedShape {
  unsigned coordinates = 0;
  unsigned limbBytes = 0;
  /// Of a coordinate.
  unsigned limbs = 0;
  /// The number of the field's elements.
  mpz_class fieldSize;
  /// Whether the elements are the numbers below the prime n.
  bool isPrime = false;
  /// If a selection can apply a sign, a bit for each coordinate that it negates.
  std::optional<unsigned> negated;
};

/// Has the first half of each selection proved apart, with a contract on the field's elements. The
/// contracts depend on the number of coordinates, so no functions.def can state them.
void addSelectionContracts(Layer &layer, const PaddedShape &shape);

/// The same for runtime/curve/coded/mapped, with the words that its other contracts use. The layer
/// must have those above.
void addEntryContracts(Layer &layer, const mpz_class &prime);

} // namespace atomc::arithmetic
