#pragma once

#include "support/progress.h"
#include "trace/device.h"

namespace atomc::trace {

struct Correlation {
  /// Why it could not be run, which is no pass. If this is empty, it was.
  std::string notRun;
  std::size_t traces = 0;
  /// The bits that it set out for, those on which it came to a decision, and the right decisions.
  unsigned bits = 0;
  unsigned decided = 0;
  unsigned right = 0;

  /// The last bits of a short exponent may leave too few samples to settle them.
  bool broken() const { return notRun.empty() && 4 * right >= 3 * bits; }
};

/// An attack on a few traces of one exponent with known bases, which needs no profile. It guesses
/// the exponent round by round, runs the code itself on each guess, and keeps the guesses whose
/// levels go on varying from base to base as the measured samples do. So it needs no model of the
/// arithmetic, and it learns nothing from a sample that is the same for every base.
///
/// The exponent is the secret of `fixed`. Of an operation with several keys, it is given the
/// others. It stops after the first `bits` that the schedule reads, since the others would fall
/// alike.
Correlation correlate(Device &device, const Inputs &fixed, unsigned bits, Model model, double noise,
                      Chance &chance, Progress &progress);

} // namespace atomc::trace
