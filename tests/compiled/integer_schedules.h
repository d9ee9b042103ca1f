#pragma once

#include <random>
#include <string>

namespace atomc::test {

/// The exponent length that the schedules below are for.
constexpr unsigned integerScheduleBits = 45;

/// A loop that folds the 64 bits of an integer into the register `sum`, from two in `table`.
std::string observeInteger(const std::string &value, const std::string &sum,
                           const std::string &table);

/// A safe and uniform schedule whose result depends on every bit of `count` random integer
/// expressions. Their operands are secret and public, and lie at the edges of every width.
std::string integerSchedule(std::mt19937_64 &random, unsigned count);

} // namespace atomc::test
