#include "verify/invariants.h"

namespace atomc::verify {

std::string blame(const eval::Flow &flow, const eval::Tape &tape, const Image &image,
                  const std::vector<eval::NodeId> &nodes) {
  const auto quoted = [&](unsigned cell) {
    return '\'' + flow.cellName(ir::Type::Element, cell) + '\'';
  };
  for (const eval::NodeId id : nodes)
    for (const auto &[monomial, coefficient] : image.values[id].terms)
      for (const auto &[symbol, exponent] : monomial.symbols.terms) {
        if (symbol < image.cells)
          return ": it depends on " + quoted(symbol) + " being set";
        if (const eval::Node &node = tape.nodes[symbol - image.cells];
            node.kind == eval::Node::Kind::Input)
          return ": no invariant was found for " + quoted(node.cell);
      }
  for (const eval::NodeId id : nodes)
    for (const auto &[monomial, coefficient] : image.values[id].terms)
      for (const auto &[coordinate, multiple] : monomial.power.terms)
        if (coordinate >= coordinateOf(0) && coordinate < coordinateOf(image.cells))
          return ": no invariant ties " + quoted(coordinate - coordinateOf(0)) + " to the exponent";

  std::set<eval::NodeId> waiting(nodes.begin(), nodes.end());
  while (!waiting.empty()) {
    const eval::Node &node = tape.nodes[waiting.extract(std::prev(waiting.end())).value()];
    if (node.kind == eval::Node::Kind::Input && node.cell < image.cells)
      return ": it does not follow from what is known of " + quoted(node.cell);
    if (node.isOperation())
      waiting.insert({node.left.node, node.right.node});
  }
  return "";
}

} // namespace atomc::verify
