#pragma once

#include "emit/package.h"
#include "lower/program.h"

namespace atomc::emit {

/// MemorySanitizer cannot follow assembly, so under it the package behaves as a function of the C
/// library does: each input is checked at the call, and each output counts as written.
void supportMemorySanitizer(Package &package, const lower::Program &program);

} // namespace atomc::emit
