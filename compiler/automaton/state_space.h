#pragma once

#include "automaton/automaton.h"

#include <functional>

namespace atomc::automaton {

/// The state that a control state stands for, with no bounds or transitions yet.
State makeState(const Abstraction &abstraction, const Control &control);

/// The place at a Cut, with every cursor where the abstraction puts it and taken to be inside its
/// part.
Place placeAt(const Abstraction &abstraction, unsigned step, const Affine &length,
              const std::function<Affine(const Ratio &)> &valueOf);

/// The forms that are at least 0 in the zones other than Inside. The exponent's own ends need none.
std::map<Zone, Affine> zoneTests(const Place &place, const Position &position);

/// The directions in which to bound the states at the same Cut as this one.
std::vector<Affine> boundingDirections(const Abstraction &abstraction, const State &state);

/// The predicates that have a value at a Cut.
std::vector<Affine> predicatesAt(const Abstraction &abstraction, const CutAbstraction &cut);

/// Tells the path what the control state knows of the symbols and of the exponent.
void assumeControl(Path &path, const Abstraction &abstraction, const State &state);

/// The index of a pinned bit.
Affine pinIndex(Path &path, const Ratio &pin);

} // namespace atomc::automaton
