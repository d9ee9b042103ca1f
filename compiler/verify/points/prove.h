#pragma once

#include "verify/model.h"
#include "verify/replay.h"

/// `correct` for a schedule over a curve's field. docs/point-schedules.md has the argument.
namespace atomc::verify::points {

/// Takes `safe` as proved.
Attempt proveOnCurves(Model &model);

/// Reads the trial's tape on some small curves.
std::optional<Refutation> refuteOnCurves(const ir::Schedule &schedule, const Trial &trial);

} // namespace atomc::verify::points
