#pragma once

#include "automaton/automaton.h"

#include <utility>

namespace atomc::automaton {

/// A transition, and the state that it leaves.
struct Edge {
  StateId source;
  const Transition *transition;
};

/// The transitions that have a target.
std::vector<Edge> innerEdges(const Automaton &automaton);

/// The same, by target.
std::vector<std::vector<Edge>> incomingEdges(const Automaton &automaton);

/// For each strongly connected component that has a cycle, the edges inside it. A component comes
/// before those that lead to it.
std::vector<std::vector<Edge>> cyclicComponents(const std::vector<Edge> &edges);

/// Calls `update(id, state)` for every state, the last first, until none reports a change.
template <class Update>
void solveBackwards(const Automaton &automaton, const Deadline &deadline, const Update &update) {
  for (bool changed = true; std::exchange(changed, false);)
    for (StateId id = automaton.states.size(); id-- > 0; deadline.enforce())
      changed |= update(id, automaton.states[id]);
}

/// A form over the target's symbols, as one over those of the transition.
inline Affine onArrival(const Affine &form, const Transition &transition) {
  return form.substitute([&](unsigned symbol) { return transition.arrival[symbol]; });
}

} // namespace atomc::automaton
