#pragma once

#include "ir/schedule.h"
#include "support/deadline.h"

#include <optional>

namespace atomc::eval {

/// An exponent of length k that meets `requires`, if one is found. It agrees with `preferred` in
/// every bit that the requirements do not read, and in all of them if `preferred` will do.
std::optional<mpz_class> findValidExponent(const ir::Schedule &schedule, unsigned k,
                                           const mpz_class &preferred = 0,
                                           const Deadline &deadline = Deadline::never());

} // namespace atomc::eval
