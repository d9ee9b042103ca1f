#pragma once

#include "ir/schedule.h"
#include "verify/verify.h"

namespace atomc::transform {

/// Makes each atomic loop that ends on a secret run its worst-case number of rounds, and drops
/// `leaks rounds`. The extra rounds perform the pattern and store nothing. The result is not
/// trusted: it must be verified like any schedule. Throws Error if no padding is
/// found that keeps it correct. What it proves on the way is left in `models`, if there are any.
ir::Schedule pad(const ir::Schedule &schedule, double timeoutSeconds,
                 verify::Models *models = nullptr);

} // namespace atomc::transform
