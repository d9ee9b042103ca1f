#pragma once

#include "automaton/automaton.h"

namespace atomc::automaton {

/// The state that a control state stands for, with no bounds or transitions yet.
State makeState(const Layout &layout, const Control &control);

/// The directions in which to bound the states at the same Cut as this one.
std::vector<Affine> boundingDirections(const Layout &layout, const State &state);

/// The predicates that have a value at a Cut.
std::vector<Affine> predicatesAt(const Layout &layout, const CutLayout &cut);

/// Tells the path what the control state knows of the symbols and of the exponent.
void assumeControl(Path &path, const Layout &layout, const State &state);

/// The index of a pinned bit.
Affine pinIndex(Path &path, const Ratio &pin);

} // namespace atomc::automaton
