#pragma once

#include "eval/run.h"

#include <optional>

namespace atomc::eval {

/// Asks Z3 for a length from `shortest` to `longest`, and an exponent, that meet a schedule's
/// `requires`. Bits that they do not read are those of `preferred`. Gives nothing if there is no
/// such input, and throws GaveUp if that is not decided.
std::optional<Input> solveRequirements(const ir::Schedule &schedule, unsigned shortest,
                                       unsigned longest, const mpz_class &preferred,
                                       const Deadline &deadline);

} // namespace atomc::eval
