#pragma once

#include "arithmetic/amns/quotient_ring.h"

namespace atomc::amns {

/// An LLL-reduced basis of the polynomials with n coefficients that are zero at gamma.
std::vector<Polynomial> reducedZeros(const mpz_class &prime, unsigned n, const mpz_class &gamma);

} // namespace atomc::amns
