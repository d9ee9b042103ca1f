#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// Barrett's reduction, for any odd modulus, which may be secret.
Arithmetic barrettArithmetic();

} // namespace atomc::arithmetic
