#pragma once

#include "run/simulator/client.h"
#include "run/simulator/machine.h"

namespace atomc::simulator {

/// Checks that the image suits the machine, and loads it.
Greeting install(Machine &machine, const Image &image);

/// Makes one call in an installed image. It is a Fault if the function crashes, exceeds a limit, or
/// returns with the stack pointer or a preserved register changed.
Outcome perform(Machine &machine, const Image &image, const Call &call,
                const ProgressHandler &onProgress = {});

} // namespace atomc::simulator
