#pragma once

#include "verify/prover.h"
#include "verify/replay.h"

/// What `uniform` says of a queue's drain, which the automaton knows nothing of.
namespace atomc::verify {

/// Proves that two runs that take the same branches spend the same time in each drain, unless that
/// time is declared to leak.
Attempt proveDrainsAlike(const ir::Schedule &schedule);

/// Appends the tests of those drains to the view of a run.
void viewDrains(const ir::Schedule &schedule, const eval::Tape &tape, View &view);

/// For two runs that take the same branches, and whose views differ.
Diagnostic explainDrain(const ir::Schedule &schedule, const Trial &first, const Trial &second);

} // namespace atomc::verify
