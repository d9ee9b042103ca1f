#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// Adds the functions of runtime/shares, for shares of this size, as the lowest layer. Those on
/// codes must go below it.
void addShares(Arithmetic &arithmetic, unsigned bytes);

} // namespace atomc::arithmetic
