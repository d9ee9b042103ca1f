#pragma once

#include "analysis/cost.h"
#include "automaton/automaton.h"

namespace atomc::analysis {

/// The operations for each bit of the loops that read none, such as the squarings that give the
/// upper half of an exponent its weight. Throws GaveUp unless k alone decides them.
Counts costBesideThePasses(const automaton::Automaton &automaton, const Deadline &deadline);

} // namespace atomc::analysis
