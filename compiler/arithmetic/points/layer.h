#pragma once

#include "arithmetic/arithmetic.h"
#include "arithmetic/points/coded_points.h"
#include "arithmetic/points/pairing.h"

#include <optional>

namespace atomc::arithmetic {

/// What a driver with a built-in base takes to be of the form that a mixed addition needs: what
/// `cmov` and `invert` make of such points, and the neutral element.
struct AffinePoints {
  bool moves = false;
  bool inverses = false;
  bool neutral = false;
  /// Whether it calls the functions of runtime/curve/coded/mapped.
  bool mapped = false;
};

/// The curve as the top layer of an arithmetic of its field. It adds the functions of
/// runtime/curve/. For a group schedule an element is a point, and `mul` adds, `sqr` doubles and
/// `invert` negates. With `coded`, a layer below must have the codes.
Layer makeLayer(const Pairing &pairing, const LayerRequest &request,
                const std::optional<CodedPoints> &coded = {}, AffinePoints affine = {});

} // namespace atomc::arithmetic
