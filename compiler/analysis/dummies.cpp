#include "analysis/dummies.h"

#include "verify/properties.h"

namespace atomc::analysis {
namespace {

using automaton::StateId;
using automaton::Transition;
using Cells = std::set<unsigned>;

/// For each node of a transition, the node that is taken in its place.
using StandIns = std::map<const Transition *, std::vector<eval::NodeId>>;

/// Which nodes the result or a check may depend on, in some run.
class Usefulness {
public:
  Usefulness(const automaton::Automaton &automaton, const StandIns &standIns,
             const Deadline &deadline)
      : standIns_(standIns), cells_(automaton.states.size()) {
    for (bool grew = true; grew;) {
      grew = false;
      for (StateId id = cells_.size(); id-- > 0;)
        for (const Transition &transition : automaton.states[id].transitions) {
          deadline.enforce();
          const std::vector<bool> useful = nodesOf(transition);
          for (eval::NodeId node = 0; node < useful.size(); ++node)
            if (useful[node] && transition.tape().nodes[node].kind == eval::Node::Kind::Input)
              grew |= cells_[id].insert(transition.tape().nodes[node].cell).second;
        }
    }
  }

  const Cells &cellsAt(StateId state) const { return cells_[state]; }

  std::vector<bool> nodesOf(const Transition &transition) const {
    const auto standIn = standIns_.find(&transition);
    if (standIn == standIns_.end())
      return {};
    const eval::Tape &tape = transition.tape();
    std::vector<bool> useful(tape.nodes.size());
    const auto use = [&](eval::NodeId node) { useful[standIn->second[node]] = true; };
    if (transition.target)
      for (const unsigned cell : cells_[*transition.target])
        use(transition.outputs().at(cell));
    else
      std::ranges::for_each(tape.resultNodes(), use);
    for (const eval::Tape::Check &check : tape.checks)
      useful[check.left] = useful[check.right] = true;
    for (eval::NodeId node = useful.size(); node-- > 0;)
      if (useful[node] && tape.nodes[node].isOperation()) {
        use(tape.nodes[node].left.node);
        use(tape.nodes[node].right.node);
      }
    return useful;
  }

private:
  const StandIns &standIns_;
  std::vector<Cells> cells_;
};

/// Follows a value forward through the registers, to see whether some run loses it.
class Losses {
public:
  Losses(const automaton::Automaton &automaton, const Usefulness &usefulness,
         const StandIns &possible, const std::vector<SteadyEdge> &steady, const Deadline &deadline)
      : automaton_(automaton), usefulness_(usefulness), possible_(possible), deadline_(deadline) {
    for (const SteadyEdge &edge : steady)
      steady_.insert(edge.transition);
  }

  Dummy of(const Transition &transition, eval::NodeId node) {
    const std::optional<Cells> carriers = cross(transition, {}, node);
    if (!carriers)
      return Dummy::No;
    const auto [entry, isNew] = known_.try_emplace({*transition.target, *carriers});
    if (isNew)
      entry->second = canLose(entry->first, true)    ? Dummy::Sometimes
                      : canLose(entry->first, false) ? Dummy::AtAnEnd
                                                     : Dummy::No;
    return entry->second;
  }

private:
  using Spread = std::pair<StateId, Cells>;

  /// The useful registers that carry the value on. Nothing once it has reached a result or a check.
  std::optional<Cells> cross(const Transition &transition, const Cells &carriers,
                             std::optional<eval::NodeId> origin) const {
    const eval::Tape &tape = transition.tape();
    std::vector<bool> carries;
    carries.reserve(tape.nodes.size());
    for (const eval::Node &node : tape.nodes)
      carries.push_back(node.isOperation()
                            ? carries.size() == origin || carries[node.left.node] ||
                                  carries[node.right.node]
                            : node.kind == eval::Node::Kind::Input && carriers.contains(node.cell));
    const auto isChecked = [&](const eval::Tape::Check &check) {
      return carries[check.left] || carries[check.right];
    };
    if (std::ranges::any_of(tape.checks, isChecked) ||
        std::ranges::any_of(tape.resultNodes(), [&](eval::NodeId node) { return carries[node]; }))
      return std::nullopt;
    Cells after;
    if (transition.target)
      for (const unsigned cell : usefulness_.cellsAt(*transition.target))
        if (carries[transition.outputs().at(cell)])
          after.insert(cell);
    return after;
  }

  bool canLose(const Spread &start, bool inTheMiddle) const {
    // More carriers are never easier to lose, so only the smallest sets are followed.
    std::map<StateId, std::vector<Cells>> reached;
    for (std::deque<Spread> waiting{start}; !waiting.empty(); waiting.pop_front()) {
      deadline_.enforce();
      const auto &[state, carriers] = waiting.front();
      const auto isWithin = [&, &carriers = carriers](const Cells &fewer) {
        return std::ranges::includes(carriers, fewer);
      };
      if (std::ranges::any_of(reached[state], isWithin))
        continue;
      reached[state].push_back(carriers);
      for (const Transition &transition : automaton_.states[state].transitions) {
        if (!possible_.contains(&transition) || (inTheMiddle && !steady_.contains(&transition)))
          continue;
        std::optional<Cells> after = cross(transition, carriers, std::nullopt);
        if (after && after->empty())
          return true;
        if (after)
          waiting.emplace_back(*transition.target, std::move(*after));
      }
    }
    return false;
  }

  const automaton::Automaton &automaton_;
  const Usefulness &usefulness_;
  const StandIns &possible_;
  const Deadline &deadline_;
  std::set<const Transition *> steady_;
  std::map<Spread, Dummy> known_;
};

} // namespace

std::map<const Transition *, std::vector<Role>> findRoles(verify::Model &model,
                                                          const std::vector<SteadyEdge> &steady) {
  StandIns themselves;
  StandIns firstEqual;
  const auto compareValues = [&](StateId, const Transition &transition,
                                 const verify::Image &image) {
    for (eval::NodeId node = 0; node < image.values.size(); ++node) {
      themselves[&transition].push_back(node);
      firstEqual[&transition].push_back(transition.tape().nodes[node].isOperation()
                                            ? std::ranges::find(image.values, image.values[node]) -
                                                  image.values.begin()
                                            : node);
    }
    return std::nullopt;
  };
  if (model.schedule().points) {
    // Coordinates are no powers of the base, so no two values are known to be equal.
    for (const automaton::State &state : model.automaton().states)
      for (const Transition &transition : state.transitions)
        for (eval::NodeId node = 0; node < transition.tape().nodes.size(); ++node)
          themselves[&transition].push_back(node);
    firstEqual = themselves;
  } else {
    forEachImage(model, compareValues);
  }
  const Deadline &deadline = model.prover().deadline();
  const Usefulness reaching(model.automaton(), themselves, deadline);
  const Usefulness needed(model.automaton(), firstEqual, deadline);
  Losses losses(model.automaton(), reaching, themselves, steady, deadline);

  std::map<const Transition *, std::vector<Role>> roles;
  for (const SteadyEdge &edge : steady) {
    const std::vector<bool> reaches = reaching.nodesOf(*edge.transition);
    const std::vector<bool> isNeeded = needed.nodesOf(*edge.transition);
    for (eval::NodeId node = 0; node < reaches.size(); ++node) {
      Role role;
      if (edge.transition->tape().nodes[node].isOperation())
        role = {reaches[node] ? losses.of(*edge.transition, node) : Dummy::Always, !isNeeded[node]};
      roles[edge.transition].push_back(role);
    }
  }
  return roles;
}

} // namespace atomc::analysis
