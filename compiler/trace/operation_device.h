#pragma once

#include "emit/settings.h"
#include "trace/experiment.h"

#include <memory>

namespace atomc::trace {

/// Compiles an operation for a microcontroller, and loads it into the simulator. Its rounds are
/// those of the callee with the longest secret exponent, if it has one. The experiment and the
/// operation must outlive the device. It must have a key. Throws Error.
std::unique_ptr<Device> openOperation(const ir::Schedule &operation, emit::Settings settings,
                                      const Experiment &experiment);

} // namespace atomc::trace
