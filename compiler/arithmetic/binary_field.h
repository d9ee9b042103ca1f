#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// GF(2^m), where bit i of the irreducible `polynomial` is its coefficient of x^i, and m is at
/// least 2. The request's `modulusBits` is at least m, and its `fixedModulus` is not read.
///
/// `from_bytes` and `to_bytes` take coefficients, and the first drops those from x^m up.
/// `from_limb` and `from_integer` take an integer, which stands for its parity. There is no
/// `setup` and no `half`.
Layer binaryFieldLayer(const mpz_class &polynomial, const LayerRequest &request);

/// That layer as the whole arithmetic of a curve's field.
Arithmetic binaryArithmetic(const mpz_class &polynomial, Forms forms = Forms::Any);

} // namespace atomc::arithmetic
