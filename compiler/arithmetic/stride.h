#pragma once

#include "arithmetic/arithmetic.h"

/// Under `--protect power` a residue has many forms, which lie a stride apart
/// (runtime/codes/stride.h).
namespace atomc::arithmetic {

/// A multiple of a built-in modulus that has no long run of equal bits, if it has one itself. Adds
/// what the multiple is longer to the spare bits, or a declared leak if that would be too much or
/// the caller passes the modulus.
std::optional<mpz_class> chooseStride(const std::optional<mpz_class> &modulus,
                                      Arithmetic &arithmetic);

/// The text of stride.h, with the low limbs of each number, so many of each.
std::string strideHeader(std::initializer_list<std::pair<mpz_class, unsigned>> numbers,
                         const LayerRequest &request);

} // namespace atomc::arithmetic
