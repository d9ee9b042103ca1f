#pragma once

#include "arithmetic/arithmetic.h"
#include "lower/program.h"

namespace atomc::lower {

/// Makes each call of `add` or `sub` one of `add_lazy` or `sub_lazy`, unless its result would then
/// be too large for some later call.
void makeSumsLazy(Function &function, const arithmetic::Headroom &headroom);

} // namespace atomc::lower
