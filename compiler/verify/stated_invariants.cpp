#include "verify/properties.h"

namespace atomc::verify {
namespace {

/// The invariant with the probe's powers as further registers.
Invariant withPowers(Invariant invariant, const automaton::Probe &probe) {
  for (const auto &[cell, logarithm] : probe.powers)
    invariant.registers[cell] = Polynomial::term(1, logarithm);
  return invariant;
}

bool involvesNextGhosts(const Polynomial &value) {
  return std::ranges::any_of(value.terms, [](const auto &term) {
    return std::ranges::any_of(term.first.power.terms, [](const Logarithm::Term &part) {
      return part.first >= automaton::NextFurther && part.first < automaton::GhostCount;
    });
  });
}

} // namespace

void addStatedShapes(const eval::Flow &flow, const automaton::State &state, Shapes &shapes) {
  for (const automaton::Probe &probe : state.probes) {
    const std::optional<Image> image =
        probe.effect ? Image::of(flow, withPowers({shapes}, probe), {.effect = probe.effect})
                     : std::nullopt;
    if (!image)
      continue;
    const eval::Tape &tape = probe.effect->tape;
    const eval::Tape::Check &sides = tape.checks.front();
    for (const auto &[named, other] :
         {std::pair(sides.left, sides.right), {sides.right, sides.left}})
      if (const eval::Node &node = tape.nodes[named];
          node.kind == eval::Node::Kind::Input && !probe.powers.contains(node.cell) &&
          image->isKnown(other) && image->values[other].terms.size() > 1 &&
          !involvesNextGhosts(image->values[other])) {
        shapes[node.cell] = image->values[other];
        break;
      }
  }
}

// A clause is never assumed. The probes of a state cover all its runs, as its transitions do, and
// on each the two sides must follow from the invariant that was inferred and confirmed.
Attempt proveStatedInvariants(Model &model) {
  const automaton::Automaton &automaton = model.automaton();
  // Z3 confirms each probe as the only transition of a copy of its state.
  automaton::Automaton copies{automaton.flow, {}, automaton.directions, automaton.splits};
  Invariants ofCopies;
  for (automaton::StateId id = 0; id < automaton.states.size(); ++id) {
    const automaton::State &state = automaton.states[id];
    for (const automaton::Probe &probe : state.probes) {
      model.prover().deadline().enforce();
      if (!model.invariants()[id])
        continue;
      const std::string place = "at " + automaton.describe(state);
      if (!probe.effect)
        return Stuck{probe.clause->where,
                     place + ", this invariant is not an equation among registers and powers of "
                             "the base to sums of shifted slices and small numbers"};
      const automaton::Transition transition{.effect = probe.effect};
      const Invariant invariant = withPowers(*model.invariants()[id], probe);
      const std::optional<Image> image = Image::of(*automaton.flow, invariant, transition);
      const eval::Tape::Check &sides = transition.tape().checks.front();
      if (image && image->values[sides.left] != image->values[sides.right])
        return Stuck{probe.clause->where, place + ", this invariant is not known to hold" +
                                              blame(*automaton.flow, transition.tape(), *image,
                                                    {sides.left, sides.right})};
      copies.states.push_back({state.control, state.quantities, state.place, state.position});
      copies.states.back().transitions.push_back(transition);
      ofCopies.emplace_back(invariant);
    }
  }
  confirmInvariants(copies, ofCopies, model.prover());
  return std::nullopt;
}

} // namespace atomc::verify
