#pragma once

#include "ir/schedule.h"

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace atomc::lower {

/// The values that an integer can take.
struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;
  /// The values in order where they are few and known; else empty, and any in [low, high] may
  /// occur.
  std::vector<std::int64_t> values;
};

/// What the integers of a schedule can be at one exponent length, over every exponent that meets
/// `requires`. The requirements themselves are covered for every exponent.
struct Ranges {
  /// Every integer expression that is evaluated in some run; one that is absent never is.
  std::unordered_map<const ir::Expr *, Range> expressions;
  /// For each integer variable, what any of its cells ever holds. Indexed by ir::VariableId.
  std::vector<Range> variables;
};

/// Throws Error, at the expression, if an integer does not provably fit 64 signed bits.
Ranges inferRanges(const ir::Schedule &schedule, unsigned k);

} // namespace atomc::lower
