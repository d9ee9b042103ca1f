#pragma once

#include "automaton/affine.h"

#include <map>
#include <vector>

namespace atomc::automaton {

/// An index at which a schedule divides the exponent, such as half of k rounded up. It grows by
/// `step` whenever k grows by the period.
struct Split {
  /// Its value at k = 0, 1, and so on through one period.
  std::vector<Whole> starts;
  Whole step{0};

  Whole period() const { return Whole(static_cast<std::int64_t>(starts.size())); }
  /// The length's coefficients are multiples of the period.
  Affine at(const Affine &length) const;
  long at(unsigned k) const;
};

constexpr unsigned maxSplitPeriod = 32;

/// The split of the shortest period that has these values at these lengths.
std::optional<Split> fitSplit(const std::map<unsigned, long> &values);

} // namespace atomc::automaton
