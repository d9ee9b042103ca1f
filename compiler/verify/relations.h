#pragma once

#include "eval/linear.h"

#include <map>

namespace atomc::verify {

using eval::Logarithm;

/// A form for each of some coordinates: a set of points, as the forms' variables range freely.
using Points = std::map<unsigned, Logarithm>;

/// The least positive whole multiple of the form that has no fractions.
Logarithm withoutDenominators(const Logarithm &form);

/// Affine relations among numbered coordinates, over the rationals (Karr, 1976). Some coordinates
/// are solved in terms of the others, which are free.
class Relations {
public:
  /// The strongest relations that hold at the points.
  static Relations spanning(const Points &points);

  const std::map<unsigned, Logarithm> &solved() const { return solved_; }
  Logarithm valueOf(unsigned coordinate) const;
  Logarithm reduce(const Logarithm &form) const;

  /// Weakens the relations until they also hold at the points, which have the same coordinates as
  /// the first ones. A coordinate is solved only in terms of earlier ones. Returns whether anything
  /// changed.
  bool absorb(const Points &points);

  /// Adds `form = 0`, and solves it for its last coordinate below `preferredBelow`, if it has one.
  /// Returns false if that contradicts the others.
  bool constrain(const Logarithm &form, unsigned preferredBelow = ~0U);

private:
  std::map<unsigned, Logarithm> solved_;
};

} // namespace atomc::verify
