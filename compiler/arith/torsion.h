#pragma once

#include "arith/curve.h"

namespace atomc::arith {

/// A point whose order divides the cofactor, and is the largest that a short search finds.
Point findTorsionPoint(const Curve &curve);

} // namespace atomc::arith
