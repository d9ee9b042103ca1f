#include "analysis/dummies.h"

#include "automaton/liveness.h"
#include "verify/properties.h"

namespace atomc::analysis {
namespace {

using automaton::StateId;
using automaton::Transition;
using Cells = std::set<unsigned>;

using automaton::Liveness;
using StandIns = Liveness::StandIns;

/// Follows a value forward through the registers, to see whether some run loses it.
class Losses {
public:
  Losses(const automaton::Automaton &automaton, const Liveness &liveness, const StandIns &possible,
         const std::vector<SteadyEdge> &steady, const Deadline &deadline)
      : automaton_(automaton), liveness_(liveness), possible_(possible), deadline_(deadline) {
    for (const SteadyEdge &edge : steady)
      steady_.insert(edge.transition);
  }

  Dummy of(const Transition &transition, eval::NodeId node) {
    const std::optional<Cells> tainted = cross(transition, {}, node);
    if (!tainted)
      return Dummy::No;
    const auto [entry, isNew] = known_.try_emplace({*transition.target, *tainted});
    if (isNew)
      entry->second = canLose(entry->first, true)    ? Dummy::Sometimes
                      : canLose(entry->first, false) ? Dummy::AtAnEnd
                                                     : Dummy::No;
    return entry->second;
  }

private:
  using Spread = std::pair<StateId, Cells>;

  /// The useful registers that carry the value on. Nothing once it has reached a result or a check.
  std::optional<Cells> cross(const Transition &transition, const Cells &tainted,
                             std::optional<eval::NodeId> origin) const {
    const eval::Tape &tape = transition.tape();
    std::vector<bool> carries;
    carries.reserve(tape.nodes.size());
    for (const eval::Node &node : tape.nodes)
      carries.push_back(node.isOperation()
                            ? carries.size() == origin || carries[node.left.node] ||
                                  carries[node.right.node]
                            : node.kind == eval::Node::Kind::Input && tainted.contains(node.cell));
    const auto isChecked = [&](const eval::Tape::Check &check) {
      return carries[check.left] || carries[check.right];
    };
    if (std::ranges::any_of(tape.checks, isChecked) ||
        std::ranges::any_of(tape.resultNodes(), [&](eval::NodeId node) { return carries[node]; }))
      return std::nullopt;
    Cells after;
    if (transition.target)
      for (const unsigned cell : liveness_.cellsAt(*transition.target))
        if (carries[transition.outputs().at(cell)])
          after.insert(cell);
    return after;
  }

  bool canLose(const Spread &start, bool inTheMiddle) const {
    // More tainted registers are never easier to lose, so only the smallest sets are followed.
    std::map<StateId, std::vector<Cells>> reached;
    for (std::deque<Spread> waiting{start}; !waiting.empty(); waiting.pop_front()) {
      deadline_.enforce();
      const auto &[state, tainted] = waiting.front();
      const auto isWithin = [&, &tainted = tainted](const Cells &fewer) {
        return std::ranges::includes(tainted, fewer);
      };
      if (std::ranges::any_of(reached[state], isWithin))
        continue;
      reached[state].push_back(tainted);
      for (const Transition &transition : automaton_.states[state].transitions) {
        if (!possible_.contains(&transition) || (inTheMiddle && !steady_.contains(&transition)))
          continue;
        std::optional<Cells> after = cross(transition, tainted, std::nullopt);
        if (after && after->empty())
          return true;
        if (after)
          waiting.emplace_back(*transition.target, std::move(*after));
      }
    }
    return false;
  }

  const automaton::Automaton &automaton_;
  const Liveness &liveness_;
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
    firstEqual = themselves = Liveness::asWritten(model.automaton());
  } else {
    forEachImage(model, compareValues);
  }
  const Deadline &deadline = model.prover().deadline();
  const Liveness reaching(model.automaton(), themselves, deadline);
  const Liveness needed(model.automaton(), firstEqual, deadline);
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
