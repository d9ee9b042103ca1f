#pragma once

#include "automaton/automaton.h"
#include "automaton/symbolic_integers.h"

/// The `invariant` clauses about registers. They suggest ghosts, and are then checked against what
/// is inferred. Those about integers alone are tested by the Interpreter.
namespace atomc::automaton {

/// The powers that a loop's clauses name, over quantities, as far as they are linear in those.
std::vector<Power> statedPowers(const eval::Flow &flow, const ir::Stmt &loop);

/// Evaluates both sides of a clause on one path, which starts and ends in the state.
Probe probeClause(const eval::Flow &flow, const State &state, const ir::Expr &clause, Path &path,
                  eval::Interpreter<SymbolicIntegers> &interpreter, eval::Tape &tape);

} // namespace atomc::automaton
