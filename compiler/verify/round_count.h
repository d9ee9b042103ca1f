#pragma once

#include "verify/model.h"

namespace atomc::verify {

/// Whether every run that ends is proved to have a number of rounds that k alone decides. The proof
/// gives each state a linear form for the rounds that are left. It says nothing of a run that meets
/// a hazard.
bool proveRoundsFollowFromLength(Model &model);

} // namespace atomc::verify
