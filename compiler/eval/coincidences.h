#pragma once

#include "ir/schedule.h"

namespace atomc::eval {

/// Whether the exponent or the random integers decide where a group schedule multiplies two
/// elements other than 1 that are equal, and two that are each other's inverse.
struct Coincidences {
  bool equal = false;
  bool inverse = false;
  /// Whether either happens at all, be it at the same place in every run.
  bool any = false;
};

/// Runs the schedule, which is no wrapper, on a fixed sample of exponents of length k. So it misses
/// what only a few exponents do. If it cannot compare two runs, it reports both.
Coincidences findCoincidences(const ir::Schedule &schedule, unsigned k);

} // namespace atomc::eval
