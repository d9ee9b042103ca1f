#pragma once

#include "ir/schedule.h"

#include <optional>

namespace atomc::trace {

/// What one run of a loop's body reads of the exponent.
struct Label {
  static constexpr int none = -1;

  /// The index of the first bit that it reads, or `none`.
  int bit = none;
  /// 0 if every bit that it reads is zero, 1 if any is one, and `none` if it reads no bit.
  int value = none;
};

/// The loop whose rounds are compared: the one on `line`, or else the innermost of those that read
/// the most bits. Atomic loops come first, and then those that set registers. Throws Error.
const ir::Stmt &chooseLoop(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                           std::optional<unsigned> line);

/// One label for each round of the loop, from the interpreter. Throws Error if the run fails.
std::vector<Label> labelRounds(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                               const ir::Stmt &loop, std::uint64_t seed);

} // namespace atomc::trace
