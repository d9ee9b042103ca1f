#pragma once

#include "curves/curve.h"
#include "frontend/sema/sema.h"

/// Pairs a schedule whose base is a point with a curve.
namespace atomc::tool {

/// Reads the schedule again if the curve makes a constant such as `a == 1` true, unless `-D` has
/// set it.
ir::Schedule specialiseFor(const curves::Curve &curve, ir::Schedule schedule,
                           sema::Definitions definitions);

/// Throws Error unless the schedule is meant for the curve.
void checkMeantFor(const curves::Curve &curve, const ir::Schedule &schedule);

} // namespace atomc::tool
