#pragma once

#include "check/correct/algebra/equations.h"

namespace atomc::audit::exact {

/// Whether a segment is shown to be below 1, as a carry that the code drops should be. `steps`
/// counts down the sources that may be visited.
///
/// It walks backwards, and adds a multiple of each source's equation to the segment, until
/// intervals bound the sum. An equation is zero, so any multiple is sound.
bool isBelowOne(Equations &equations, unsigned segment, std::size_t &steps);

/// Likewise, whether a bit is shown to be 1, as the carry of a subtraction that never borrows is.
bool isAboveZero(Equations &equations, unsigned bit);

} // namespace atomc::audit::exact
