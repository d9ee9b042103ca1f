#pragma once

#include "automaton/abstraction.h"

#include <valarray>

namespace atomc::automaton {

/// The values of one quantity over some visits.
using Column = std::valarray<double>;

/// A ratio of quantities that follows a column.
struct Fit {
  /// With no constant.
  Ratio ratio;
  /// `denominator * column - numerator` at each visit.
  Column residual;

  /// How far the column strays from the ratio.
  double error() const;
};

/// The best ratio with small whole coefficients and one of the denominators. A quantity that the
/// earlier ones already determine is left out.
Fit fitRatio(const Column &column, const std::vector<std::pair<unsigned, Column>> &quantities,
             const std::set<long> &denominators);

} // namespace atomc::automaton
