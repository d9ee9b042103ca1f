#pragma once

#include "lower/worker.h"

namespace atomc::lower {

/// Lowers checks and a result that each apply at most one operator to parameters. Gives the Status.
Integer lowerResidueFunction(Integers &integers, const ir::Schedule &function,
                             const WorkerParameters &parameters);

} // namespace atomc::lower
