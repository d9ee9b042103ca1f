#pragma once

#include "automaton/layout.h"
#include "automaton/path.h"

namespace atomc::automaton {

/// Ghosts are numbers that say what the bits passed so far mean. With the cursor at p:
///
///   left to right   Passed = d / 2^p rounded down
///   right to left   Passed = d mod 2^p, or 0 if p is negative; Weight = 2^p
///
/// A state without a head has neither, and one that goes left to right has no Weight.
enum Ghost : unsigned { Exponent, Passed, Weight, NextPassed, NextWeight, GhostCount };

/// A head at a place.
struct Position {
  Head head;
  Affine cursor;
};

/// Forms over the ghosts that are zero when a path leads from one position to the other, whose
/// ghosts are NextPassed and NextWeight. It reads the bits in between.
std::vector<eval::Logarithm> relateGhosts(Path &path, const std::optional<Position> &from,
                                          const std::optional<Position> &to);

/// The same for a path from the entry that meets no head: a short exponent may be read whole on it.
std::vector<eval::Logarithm> spellExponent(Path &path);

} // namespace atomc::automaton
