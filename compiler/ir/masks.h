#pragma once

#include "ir/schedule.h"

/// Masked products: `rmul(a, b, s, t)` is a * b * g^s * f^t, for two units that the arithmetic
/// fixes.
namespace atomc::ir {

/// s and t are below these.
constexpr unsigned maskShifts = 8;
constexpr unsigned maskSwitches = 2;

bool hasMaskedProducts(const Schedule &schedule);

/// Whether the generated function must refuse a base that is no unit: if the schedule uses `inv`,
/// unless it has masked products and inverts nothing that the base can reach.
bool needsUnitBase(const Schedule &schedule);

} // namespace atomc::ir
