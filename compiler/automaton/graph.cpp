#include "automaton/graph.h"

#include <llvm/ADT/SCCIterator.h>

namespace {

struct Vertex {
  std::vector<Vertex *> successors;
  unsigned component = 0;
};

} // namespace

template <> struct llvm::GraphTraits<Vertex *> {
  using NodeRef = Vertex *;
  using ChildIteratorType = std::vector<Vertex *>::iterator;
  static NodeRef getEntryNode(Vertex *root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->successors.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->successors.end(); }
};

namespace atomc::automaton {

std::vector<Edge> innerEdges(const Automaton &automaton) {
  std::vector<Edge> edges;
  for (StateId id = 0; id < automaton.states.size(); ++id)
    for (const Transition &transition : automaton.states[id].transitions)
      if (transition.target)
        edges.push_back({id, &transition});
  return edges;
}

std::vector<std::vector<Edge>> incomingEdges(const Automaton &automaton) {
  std::vector<std::vector<Edge>> incoming(automaton.states.size());
  for (const Edge &edge : innerEdges(automaton))
    incoming[*edge.transition->target].push_back(edge);
  return incoming;
}

std::vector<std::vector<Edge>> cyclicComponents(const std::vector<Edge> &edges) {
  std::map<StateId, Vertex> vertices;
  for (const Edge &edge : edges)
    vertices[edge.source].successors.push_back(&vertices[*edge.transition->target]);
  Vertex root;
  for (auto &[id, vertex] : vertices)
    root.successors.push_back(&vertex);

  unsigned count = 0;
  for (auto component = llvm::scc_begin(&root); !component.isAtEnd(); ++component, ++count)
    for (Vertex *vertex : *component)
      vertex->component = count;

  std::vector<std::vector<Edge>> components(count);
  for (const Edge &edge : edges)
    if (vertices[edge.source].component == vertices[*edge.transition->target].component)
      components[vertices[edge.source].component].push_back(edge);
  std::erase_if(components, [](const std::vector<Edge> &inside) { return inside.empty(); });
  return components;
}

} // namespace atomc::automaton
