#pragma once

#include "ir/schedule.h"
#include "support/deadline.h"

#include <optional>

/// Inputs that meet a schedule's `requires`. Each search gives nothing only if there is none, and
/// throws GaveUp if it cannot tell. What it finds has been evaluated, whatever suggested it.
namespace atomc::eval {

/// An exponent of length k. It agrees with `preferred` in every bit that the requirements do not
/// read, and in all of them if `preferred` will do.
std::optional<mpz_class> findValidExponent(const ir::Schedule &schedule, unsigned k,
                                           const mpz_class &preferred = 0,
                                           const Deadline &deadline = Deadline::never());

/// A length within the limit at which there is such an exponent.
std::optional<unsigned> findValidLength(const ir::Schedule &schedule, const Deadline &deadline);

bool meetsRequirements(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent);

} // namespace atomc::eval
