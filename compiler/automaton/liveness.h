#pragma once

#include "automaton/graph.h"

namespace atomc::automaton {

/// Which registers and nodes the result or a check may depend on, in some run: strong liveness.
class Liveness {
public:
  /// For each transition that a run can take and each of its nodes, the node to read in its place.
  using StandIns = std::map<const Transition *, std::vector<eval::NodeId>>;
  /// Every transition, with each node standing for itself.
  static StandIns asWritten(const Automaton &automaton) {
    StandIns standIns;
    for (const State &state : automaton.states)
      for (const Transition &transition : state.transitions)
        for (eval::NodeId node = 0; node < transition.tape().nodes.size(); ++node)
          standIns[&transition].push_back(node);
    return standIns;
  }

  Liveness(const Automaton &automaton, StandIns standIns, const Deadline &deadline)
      : standIns_(std::move(standIns)), cells_(automaton.states.size()) {
    solveBackwards(automaton, deadline, [&](StateId id, const State &state) {
      const std::size_t before = cells_[id].size();
      for (const Transition &transition : state.transitions) {
        const std::vector<bool> live = nodesOf(transition);
        for (eval::NodeId node = 0; node < live.size(); ++node)
          if (live[node] && transition.tape().nodes[node].kind == eval::Node::Kind::Input)
            cells_[id].insert(transition.tape().nodes[node].cell);
      }
      return cells_[id].size() > before;
    });
  }

  const std::set<unsigned> &cellsAt(StateId state) const { return cells_[state]; }

  std::vector<bool> nodesOf(const Transition &transition) const {
    const auto standIn = standIns_.find(&transition);
    if (standIn == standIns_.end())
      return {};
    const eval::Tape &tape = transition.tape();
    std::vector<bool> live(tape.nodes.size());
    const auto use = [&](eval::NodeId node) { live[standIn->second[node]] = true; };
    if (transition.target)
      for (const unsigned cell : cells_[*transition.target])
        use(transition.outputs().at(cell));
    else
      std::ranges::for_each(tape.resultNodes(), use);
    for (const eval::Tape::Check &check : tape.checks)
      live[check.left] = live[check.right] = true;
    for (eval::NodeId node = live.size(); node-- > 0;)
      if (live[node] && tape.nodes[node].isOperation()) {
        use(tape.nodes[node].left.node);
        use(tape.nodes[node].right.node);
      }
    return live;
  }

private:
  StandIns standIns_;
  std::vector<std::set<unsigned>> cells_;
};

} // namespace atomc::automaton
