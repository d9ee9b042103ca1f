#include "transform/atomic_form.h"

#include <numeric>

namespace atomc::transform {
namespace {

/// Keeps the states that are in use, with the stops first if the loop ends by count and else last.
void renumber(Matrix &matrix, const Transducer &transducer, const std::vector<Round> &rounds,
              const std::vector<std::pair<unsigned, unsigned>> &actions) {
  Numbering<unsigned> reached;
  for (const Transducer::Start &start : matrix.starts)
    reached.add(start.state);
  for (std::size_t at = 0; at < reached.items().size(); ++at)
    for (const std::optional<Arc> &arc : matrix.table.states[reached.items()[at]])
      if (arc)
        reached.add(arc->target);
  const auto comesFirst = [&](unsigned state) {
    return transducer.stops.contains(state) == transducer.stopLeft.has_value();
  };
  std::vector<unsigned> order;
  std::ranges::copy_if(reached.items(), std::back_inserter(order), comesFirst);
  matrix.stopCount = order.size();
  std::ranges::remove_copy_if(reached.items(), std::back_inserter(order), comesFirst);
  const auto numberOf = [&](unsigned state) -> unsigned {
    return std::ranges::find(order, state) - order.begin();
  };

  Numbering<Matrix::Row> rows;
  std::vector<Arcs> states;
  for (const unsigned state : order)
    for (std::optional<Arc> &arc : states.emplace_back(matrix.table.states[state]))
      if (arc) {
        const auto [round, advance] = actions[arc->action];
        arc = {rows.add({rounds[round], advance, numberOf(arc->target)}), numberOf(arc->target)};
      }
  matrix.rows = rows.items();
  matrix.table.states = std::move(states);
  for (Transducer::Start &start : matrix.starts)
    start.state = numberOf(start.state);
}

} // namespace

Matrix layOut(const Transducer &transducer, const Plan &plan, const Placement &placement,
              bool share) {
  Matrix matrix{{}, plan.table, transducer.starts};
  Table &table = matrix.table;
  const unsigned blockStates = table.states.size();
  Numbering<Round> rounds;
  Numbering<std::pair<unsigned, unsigned>> actions;
  // A state inside a block is known by what follows it, and is like those entered the same way.
  std::map<std::pair<Arc, unsigned>, unsigned> inside;
  std::map<unsigned, unsigned> enteredBy;
  plan.table.forEachArc([&](unsigned source, Lookahead lookahead, Arc whole) {
    const std::vector<Round> &own = placement.blocks[whole.action];
    const unsigned column = table.columns.of(lookahead);
    Arc arc{actions.add({rounds.add(own.back()), plan.blocks[whole.action].step.advance}),
            whole.target};
    for (std::size_t at = own.size() - 1; at-- > 0;) {
      const auto [entry, isNew] = inside.try_emplace({arc, share ? 0 : whole.action});
      if (isNew)
        entry->second = table.addState();
      table.states[entry->second][column] = arc;
      arc = {actions.add({rounds.add(own[at]), 0}), entry->second};
      enteredBy.emplace(arc.target, arc.action);
    }
    table.states[source][column] = arc;
  });
  if (share) {
    std::vector<unsigned> kinds(table.states.size(), blockStates);
    std::iota(kinds.begin(), kinds.begin() + blockStates, 0);
    const std::vector<unsigned> kept =
        table.merge(kinds, [&](unsigned a, unsigned b) { return enteredBy[a] == enteredBy[b]; });
    table.merge(kinds, [&](unsigned a, unsigned b) { return kept[a] == a && kept[b] == b; });
  }
  renumber(matrix, transducer, rounds.items(), actions.items());
  return matrix;
}

} // namespace atomc::transform
