#pragma once

#include "automaton/automaton.h"
#include "verify/prover.h"

namespace atomc::verify {

/// For a schedule with many registers that all hold powers of the base, such as buckets: the same
/// states, with as their registers only those products that the result and the checks depend on.
/// Each goes by the cell of its first factor. Z3 confirms that it computes the same. With
/// `coarse`, states that are much alike become one, which has the transitions of them all. Nothing
/// for any other schedule.
std::optional<automaton::Automaton> projectRegisters(const automaton::Automaton &automaton,
                                                     bool coarse, Prover &prover);

} // namespace atomc::verify
