#pragma once

#include "targets/chips/target.h"
#include "targets/isa/thumb/core.h"

namespace atomc::target::cortex_m {

std::vector<BuildRule> buildRules(Core core, const Output &output);

} // namespace atomc::target::cortex_m
