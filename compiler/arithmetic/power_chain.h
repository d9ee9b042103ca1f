#pragma once

#include <gmpxx.h>

#include <string>

namespace atomc::arithmetic {

/// The runtime's file invert.c for a prime p above 3: an addition chain for a^(p - 2).
std::string inverseByPowerSource(const mpz_class &prime);

} // namespace atomc::arithmetic
