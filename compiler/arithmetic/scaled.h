#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// Montgomery's arithmetic with Forms::Scaled, for a built-in prime of 64 bits or more.
Arithmetic scaledArithmetic(unsigned smallOrderBits);

} // namespace atomc::arithmetic
