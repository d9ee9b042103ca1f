#pragma once

#include "check/correct/driver/meanings.h"
#include "curves/curve.h"

namespace atomc::audit::exact {

/// Whether a point of the curve has this x. The curve is no Edwards curve.
Node isAbscissa(Meanings &meanings, const curves::CurveGroup &curve, Node x);

/// Whether so many doublings take the points with this x to infinity, on a Montgomery curve or on
/// its twist.
Node hasSmallOrder(Meanings &meanings, const curves::CurveGroup &curve, Node x, unsigned doublings);

} // namespace atomc::audit::exact
