#pragma once

#include "emit/settings.h"
#include "trace/experiment.h"

#include <memory>

namespace atomc::trace {

/// Compiles a schedule for a microcontroller, with a mark at each end of every round, and loads it
/// into the simulator. Of a wrapper it marks the callee with the longest exponent. The experiment
/// has its modulus and every scalar parameter. It and the schedule must outlive the device.
std::unique_ptr<Device> openSchedule(const ir::Schedule &schedule, emit::Settings settings,
                                     const Experiment &experiment);

} // namespace atomc::trace
