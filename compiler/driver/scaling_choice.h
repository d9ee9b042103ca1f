#pragma once

#include "curves/curve.h"
#include "ir/schedule.h"

#include <optional>

/// When `--protect power` may scale selections, as ir/scaling.h has it, and leave the field as it
/// is.
namespace atomc::driver {

/// So many doublings take each base of small order that the code accepts to infinity. Nothing if a
/// base may have another small order.
std::optional<unsigned> smallOrderBitsOf(const curves::Curve &curve, bool takesTwist);

/// Whether the schedule, which is no wrapper, is proved with its selections scaled, and then has no
/// special or equal operands that follow the scalar.
bool allowsScaling(const ir::Schedule &schedule, const curves::Curve &curve, double timeoutSeconds);

} // namespace atomc::driver
