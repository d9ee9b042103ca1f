#pragma once

#include "ir/schedule.h"

#include <set>
#include <vector>

namespace atomc::lower::ranges {

constexpr unsigned unrelated = ~0U;

/// For each variable, in how many steps it decides what is stored in one of the suspects. A suspect
/// that no other integer reads is `unrelated` itself, and only its tests count.
std::vector<unsigned> distancesFrom(const ir::Schedule &schedule,
                                    const std::set<ir::VariableId> &suspects);

} // namespace atomc::lower::ranges
