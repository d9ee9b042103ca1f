#pragma once

#include "driver/job.h"

namespace atomc::driver {

/// The rest of `openJob` for an operation: its curve or its size, its callees, and the arithmetic
/// of each part. Throws Error if an option is missing, or means nothing here.
void settleOperation(Job &job, const Request &request);

} // namespace atomc::driver
