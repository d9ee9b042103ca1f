#pragma once

#include "lower/program.h"

namespace atomc::lower {

/// Removes the word operations and the stores whose results nothing reads, and marks the objects
/// that are left unused. Calls stay.
void prune(Function &function);

} // namespace atomc::lower
