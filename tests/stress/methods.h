#pragma once

#include <random>
#include <string>

namespace atomc::test {

/// A correct method of exponentiation, made of random choices: the direction, the parts of the
/// exponent, the digits, the loop and the product. With `lateSlip`, one digit of long exponents is
/// misread.
std::string randomMethod(std::mt19937_64 &random, bool lateSlip);

} // namespace atomc::test
