#pragma once

#include "targets/isa/thumb/core.h"

#include <string>

namespace atomc::target::cortex_m {

/// `wipe_stack` of runtime/include/arith.h.
std::string generateStackWipe(Core core, const std::string &symbol, unsigned bytes);

} // namespace atomc::target::cortex_m
