#pragma once

#include <string>

namespace atomc::target::avr {

/// `wipe_stack` of runtime/include/arith.h.
std::string generateStackWipe(const std::string &symbol, unsigned bytes);

} // namespace atomc::target::avr
