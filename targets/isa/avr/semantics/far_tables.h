#pragma once

#include "check/flow/core.h"

namespace atomc::audit::avr {

/// The table that the instruction at `reader` seems to be meant to read, if `address` has the right
/// low 16 bits and lies in another 64 KB of the flash; else null.
const Symbol *missedTable(const Core &core, std::uint32_t reader, Value address);

} // namespace atomc::audit::avr
