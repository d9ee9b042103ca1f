#pragma once

#include "automaton/automaton.h"

namespace atomc::analysis {

/// How many rounds the runs at one k take, over all exponents that `requires` allows.
struct RoundCount {
  unsigned long fewest = 0;
  unsigned long most = 0;
  /// The rest is for a uniformly random exponent.
  double mean = 0;
  /// Shannon's entropy of the number, in bits: what an attacker learns from it on average.
  double entropy = 0;
  /// That a `fail if` fires.
  double failureProbability = 0;
};

/// Counts the rounds of one atomic loop, or of all if `loop` is null. Nothing if no exponent of
/// that length is allowed. Throws GaveUp if the runs depend on a counter that is not finite.
std::optional<RoundCount> countRounds(const automaton::Automaton &automaton, unsigned k,
                                      const ir::Stmt *loop, const Deadline &deadline);

} // namespace atomc::analysis
