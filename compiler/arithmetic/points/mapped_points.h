#pragma once

#include "arithmetic/points/coded_points.h"

namespace atomc::arithmetic {

/// Whether runtime/curve/coded/mapped serves these points: Jacobian ones of a Weierstrass curve,
/// with flags, whose coordinates are the numbers below a prime.
bool canMap(const Pairing &pairing, const CodedPoints &points);

/// Adds that folder to a layer that has its coded points.
void addMappedPoints(Layer &layer, Storage &storage, const Pairing &pairing,
                     const LayerRequest &request);

} // namespace atomc::arithmetic
