#pragma once

#include "ir/schedule.h"

#include <set>

namespace atomc::lower {

/// The registers, declared without a value, of which some run may touch a cell before it is
/// assigned. The others need no starting value.
std::set<ir::VariableId> findReadWhileUnset(const ir::Schedule &schedule, unsigned k);

} // namespace atomc::lower
