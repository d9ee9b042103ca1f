#pragma once

#include "curves/pairing.h"
#include "target/arithmetic.h"

namespace atomc::curves {

/// The curve as the top layer of an arithmetic of its field. It adds the functions of
/// runtime/curve/. For a group schedule an element is a point, and `mul` adds, `sqr` doubles and
/// `invert` negates.
target::Layer makeLayer(const Pairing &pairing, const target::LayerRequest &request);

} // namespace atomc::curves
