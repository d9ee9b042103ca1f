#pragma once

#include <gmpxx.h>

#include <vector>

namespace atomc::amns {

/// Every x with x^n = value modulo an odd prime, in rising order. None if the value is zero.
std::vector<mpz_class> rootsModulo(const mpz_class &prime, unsigned n, const mpz_class &value);

} // namespace atomc::amns
