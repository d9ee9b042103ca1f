#pragma once

#include "arithmetic/arithmetic.h"
#include "arithmetic/points/pairing.h"

namespace atomc::arithmetic {

/// The curve as the top layer of an arithmetic of its field. It adds the functions of
/// runtime/curve/. For a group schedule an element is a point, and `mul` adds, `sqr` doubles and
/// `invert` negates.
Layer makeLayer(const Pairing &pairing, const LayerRequest &request);

} // namespace atomc::arithmetic
