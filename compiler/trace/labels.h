#pragma once

#include "trace/choices.h"

#include <optional>

namespace atomc::trace {

/// What one run of a loop's body reads of the exponent.
struct Label {
  static constexpr int none = -1;

  /// The index of the first bit that it reads, or `none`.
  int bit = none;
  /// 0 if every bit that it reads is zero, 1 if any is one, and `none` if it reads no bit.
  int value = none;

  static Label of(const Transition &round);
};

/// The loop whose rounds are compared: the one on `line`, or else the innermost of those that read
/// the most bits. Atomic loops come first, and then those that set registers. Throws Error.
const ir::Stmt &chooseLoop(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                           std::optional<unsigned> line);

/// Throws Error unless the interpreter can run the schedule on this exponent.
void requireGoodRun(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                    std::uint64_t seed = 0);

} // namespace atomc::trace
