#pragma once

#include "curves/curve.h"

namespace atomc::curves {

/// A point whose order divides the cofactor, and is the largest that a short search finds.
Point findTorsionPoint(const Curve &curve);

} // namespace atomc::curves
