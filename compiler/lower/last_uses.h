#pragma once

#include "ir/schedule.h"

namespace atomc::lower {

/// For each statement of the block, the variables that the block declares and that no later
/// statement names.
std::vector<std::vector<ir::VariableId>> findLastUses(const ir::Block &block);

} // namespace atomc::lower
