#pragma once

#include "lower/operation_plan.h"

namespace atomc::lower {

/// Whether an operation may give up at an exceptional sum of the generator's multiples. It must say
/// `may fail`, and each exponent of the generator must be a random nonce, on a curve so large that
/// none ever leads there. A key is no such exponent, even if it is blinded: a few keys would fail
/// often.
bool mayGiveUpAtExceptions(const OperationPlan &plan);

} // namespace atomc::lower
