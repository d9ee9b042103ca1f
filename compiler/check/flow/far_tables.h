#pragma once

#include "check/flow/domain.h"

namespace atomc::audit {

/// The table that the instruction at `reader` seems to be meant to read, if `address` has the right
/// low 16 bits and lies in another 64 KB of the flash; else null.
const Symbol *missedTable(const FlowDomain &core, std::uint32_t reader, Value address);

} // namespace atomc::audit
