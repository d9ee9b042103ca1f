#pragma once

#include "eval/flow.h"

namespace atomc::eval {

/// Fills in the live cells of each Cut among the flow's steps.
void markLiveCells(const Flow &flow, std::vector<Step> &steps);

} // namespace atomc::eval
