#pragma once

#include "automaton/polyhedron.h"

namespace atomc::automaton {

/// What is known of a state's symbols: an interval in each of some directions (Sankaranarayanan,
/// Sipma and Manna). It grows to take in every way into the state, and widens a bound that keeps
/// moving.
class TemplatePolyhedron {
public:
  struct WayIn {
    /// Not empty.
    Polyhedron region;
    /// One form over the region for each of the state's symbols.
    std::vector<Affine> arrival;
    /// Holds the region. A bound that keeps moving jumps to where this would stop it.
    Polyhedron tested;
    bool fromItself = false;
  };

  /// Returns whether anything changed.
  bool absorb(const std::vector<Affine> &directions, const WayIn &way, RangeCache &ranges);

  Polyhedron region() const;

  /// That the arrival lies within these bounds.
  Lemma coverage(const Polyhedron &region, const std::vector<Affine> &arrival) const;

private:
  struct Limit {
    /// At least 0.
    Affine constraint;
    unsigned moves = 0;
  };
  std::optional<std::vector<Limit>> limits_;
};

} // namespace atomc::automaton
