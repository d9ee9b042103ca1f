#pragma once

#include "automaton/automaton.h"

namespace atomc::automaton {

/// A transition, and the state that it leaves.
struct Edge {
  StateId source;
  const Transition *transition;
};

/// The transitions that have a target.
std::vector<Edge> innerEdges(const Automaton &automaton);

/// For each strongly connected component that has a cycle, the edges inside it. A component comes
/// before those that lead to it.
std::vector<std::vector<Edge>> cyclicComponents(const std::vector<Edge> &edges);

/// A form over the target's symbols, as one over those of the transition.
inline Affine onArrival(const Affine &form, const Transition &transition) {
  return form.substitute([&](unsigned symbol) { return transition.arrival[symbol]; });
}

} // namespace atomc::automaton
