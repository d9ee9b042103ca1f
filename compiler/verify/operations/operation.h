#pragma once

#include "verify/verify.h"

namespace atomc::verify {

/// Verifies the callees too.
Report verifyOperation(const ir::Schedule &schedule, const Options &options);

} // namespace atomc::verify
