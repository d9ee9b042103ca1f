#pragma once

#include "arithmetic/function.h"

#include <gmpxx.h>

namespace atomc::arithmetic {

/// The runtime's `invert` for a prime p above 3: an addition chain for a^(p - 2).
Function inverseByPower(const mpz_class &prime);

} // namespace atomc::arithmetic
