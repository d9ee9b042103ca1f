#pragma once

#include "target/target.h"
#include "targets/cortex-m/core.h"

namespace atomc::target::cortex_m {

std::vector<BuildRule> buildRules(Core core, const Output &output);

} // namespace atomc::target::cortex_m
