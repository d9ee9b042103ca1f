#include "verify/points/prove.h"
#include "verify/properties.h"

namespace atomc::verify {
namespace {

/// Names a register of unknown value that the node depends on, if there is one.
std::string blame(const eval::Flow &flow, const eval::Tape &tape, const Image &image,
                  eval::NodeId id) {
  for (const auto &[monomial, coefficient] : image.values[id].terms)
    for (const auto &[symbol, exponent] : monomial.symbols.terms) {
      if (symbol < image.cells)
        return ": it depends on '" + flow.cellName(ir::Type::Element, symbol) + "' being set";
      if (const eval::Node &node = tape.nodes[symbol - image.cells];
          node.kind == eval::Node::Kind::Input)
        return ": no invariant was found for '" + flow.cellName(ir::Type::Element, node.cell) + "'";
    }
  return "";
}

} // namespace

Attempt forEachImage(Model &model,
                     const std::function<Attempt(automaton::StateId, const automaton::Transition &,
                                                 const Image &)> &visit) {
  const automaton::Automaton &automaton = model.automaton();
  const Invariants &invariants = model.invariants();
  for (automaton::StateId id = 0; id < automaton.states.size(); ++id)
    for (const automaton::Transition &transition : automaton.states[id].transitions) {
      model.prover().deadline().enforce();
      if (!invariants[id])
        continue;
      if (const std::optional<Image> image =
              Image::of(*automaton.flow, *invariants[id], transition))
        if (Attempt stuck = visit(id, transition, *image))
          return stuck;
    }
  return std::nullopt;
}

Attempt proveCorrect(Model &model) {
  if (model.schedule().points)
    return points::proveOnCurves(model);
  const automaton::Automaton &automaton = model.automaton();
  return forEachImage(
      model.projection() ? *model.projection() : model,
      [&](automaton::StateId id, const automaton::Transition &transition,
          const Image &image) -> Attempt {
        const eval::Tape &tape = transition.tape();
        const auto stuck = [&](const ir::Stmt &stmt, const std::string &what, eval::NodeId node) {
          return Stuck{stmt.where, "after " + automaton.describe(automaton.states[id]) + ", " +
                                       what + blame(*automaton.flow, tape, image, node)};
        };
        for (const eval::Tape::Check &check : tape.checks)
          if (image.values[check.left] != image.values[check.right])
            return stuck(*check.stmt, "this check is not known to hold",
                         image.isKnown(check.left) ? check.right : check.left);
        if (!transition.target && !transition.failed && !image.returnsPower(tape))
          return stuck(model.schedule().body.back(), "the result is not known to be the power",
                       *tape.result);
        return std::nullopt;
      });
}

} // namespace atomc::verify
