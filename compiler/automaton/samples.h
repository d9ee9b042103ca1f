#pragma once

#include "automaton/layout.h"

namespace atomc::automaton {

/// One sample run's visit to a Cut.
struct Visit {
  unsigned run = 0;
  unsigned k = 0;
  /// The live integers, in the order in which the step lists them.
  std::vector<mpz_class> integers;
  /// The boundary between the bits that this pass has done with and those it may still read.
  std::optional<long> position;
};

struct CutSamples {
  std::vector<Visit> visits;
  Direction direction = Direction::LeftToRight;
  unsigned pass = 0;
};

/// Runs the schedule at short and long exponent lengths, and returns the visits to each step.
std::map<unsigned, CutSamples> sampleCuts(const eval::Flow &flow, const Deadline &deadline);

} // namespace atomc::automaton
