#pragma once

#include <gmpxx.h>

#include <optional>
#include <string>
#include <string_view>

namespace atomc {

/// Reads a decimal or 0x-hexadecimal natural number, in either case, with `_` among the digits.
std::optional<mpz_class> parseNatural(std::string_view text);

/// `0x...` in lower case.
std::string toHex(const mpz_class &natural);

/// The number of bits of the absolute value; 0 for zero.
unsigned bitLength(const mpz_class &number);

} // namespace atomc
