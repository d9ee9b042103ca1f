#pragma once

#include "analysis/traffic.h"

namespace atomc::analysis {

/// What a queue of one size goes through, for a uniformly random exponent of one length.
struct Occupancy {
  /// Whether any exponent at all overflows it.
  bool canOverflow = false;
  /// Exact but for rounding, down to 1e-50. A smaller one that is not 0 is given as that.
  double overflowProbability = 0;

  // Averages. A run adds nothing after it has overflowed.
  double pushes = 0;
  /// The multiplications of pops and drains.
  double multiplications = 0;
  /// Those of them that find the queue empty.
  double dummies = 0;

  /// How many entries a drain finds: on average, and at most.
  double meanAtDrain = 0;
  unsigned mostAtDrain = 0;
  /// Shannon's entropy of that number, in bits. With several drains, a bound for all together.
  double entropyAtDrain = 0;
};

Occupancy followOccupancy(const Traffic &traffic, const ir::Queue &queue, unsigned size,
                          const Deadline &deadline);

/// A size that overflows less often than `probability`, or never if that is 0, where one slot fewer
/// would not do.
unsigned sizeNeeded(const Traffic &traffic, const ir::Queue &queue, double probability,
                    const Deadline &deadline);

} // namespace atomc::analysis
