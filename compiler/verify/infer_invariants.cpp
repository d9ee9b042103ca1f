#include "verify/invariants.h"

// Untrusted: confirmInvariants checks what is found.

namespace atomc::verify {
namespace {

Shapes shapesSeen(const automaton::Transition &transition, const Image &image) {
  Shapes shapes;
  for (const auto &[cell, node] : transition.outputs())
    if (const Polynomial &value = image.values[node];
        image.isKnown(node) && value.terms.size() <= 1)
      shapes[cell] = value.terms.empty() ? value : ownShape(cell, value);
  return shapes;
}

/// Drops the shapes that the arrival does not fit, and returns its coordinates under the rest.
Points dropMisfits(Shapes &shapes, const automaton::Transition &transition, const Image &image) {
  while (true) {
    Points arrival = image.arrival(transition, shapes);
    const auto misfits = [&](const auto &entry) {
      return entry.second.substitute([&](unsigned coordinate) { return arrival.at(coordinate); }) !=
             image.values[transition.outputs().at(entry.first)];
    };
    if (std::erase_if(shapes, misfits) == 0)
      return arrival;
  }
}

} // namespace

Invariants inferInvariants(const automaton::Automaton &automaton, const Deadline &deadline) {
  const std::vector<std::optional<Shapes>> guesses = guessShapes(automaton, deadline);
  Invariants invariants(automaton.states.size());
  std::set<automaton::StateId> waiting;
  for (automaton::StateId id = 0; id < invariants.size() && automaton.states[id].isEntry(); ++id) {
    invariants[id].emplace();
    waiting.insert(id);
  }

  // Sweeping the states in order settles a loop before what follows it is looked at again.
  for (auto next = waiting.begin(); !waiting.empty();) {
    const automaton::StateId id = next == waiting.end() ? *waiting.begin() : *next;
    waiting.erase(id);
    for (const automaton::Transition &transition : automaton.states[id].transitions) {
      deadline.enforce();
      const std::optional<Image> image =
          transition.target ? Image::of(*automaton.flow, *invariants[id], transition)
                            : std::nullopt;
      if (!image)
        continue;
      std::optional<Invariant> &target = invariants[*transition.target];
      if (!target) {
        Shapes shapes = guesses[*transition.target].value_or(shapesSeen(transition, *image));
        const Points arrival = dropMisfits(shapes, transition, *image);
        target = {std::move(shapes), Relations::spanning(arrival)};
        waiting.insert(*transition.target);
        continue;
      }
      const std::size_t before = target->registers.size();
      if (target->relations.absorb(dropMisfits(target->registers, transition, *image)) ||
          target->registers.size() < before)
        waiting.insert(*transition.target);
    }
    next = waiting.upper_bound(id);
  }
  return invariants;
}

} // namespace atomc::verify
