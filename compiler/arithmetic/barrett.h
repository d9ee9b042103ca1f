#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// Barrett's reduction, for any odd modulus, which may be secret.
Arithmetic barrettArithmetic();

/// The same with Forms::Fresh.
Arithmetic freshBarrettArithmetic(const std::optional<mpz_class> &fixedModulus);

} // namespace atomc::arithmetic
