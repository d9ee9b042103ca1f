#pragma once

#include "eval/run.h"

namespace atomc::eval {

/// Throws Violation if the run is certain never to end from this state: within `horizon` cuts it
/// comes back to the same state, or to one whose integers have drifted by amounts that change
/// nothing however often they are added.
void rejectEndlessLoop(const Flow &flow, const Input &input, const Snapshot<mpz_class> &state,
                       unsigned horizon, const Deadline &deadline);

} // namespace atomc::eval
