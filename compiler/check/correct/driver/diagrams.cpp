#include "check/correct/driver/diagrams.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>

namespace atomc::audit::exact {
namespace {

constexpr unsigned equalityKey = 0;
/// Operations recurse once for each variable, and the stack must hold that.
constexpr unsigned mostDepth = 25'000;
constexpr unsigned mostRemembered = 1 << 15;

} // namespace

Diagrams::Diagrams(std::size_t mostWork) : workLeft_(mostWork) {
  leaf(0);
  leaf(1);
}

Node Diagrams::leaf(Integer value) {
  const auto [entry, isNew] = leaves_.try_emplace(value, nodes_.size());
  if (isNew) {
    nodes_.push_back({0, static_cast<Node>(values_.size())});
    values_.push_back(value);
  }
  return entry->second;
}

Node Diagrams::variable() {
  return make(++levels_, no, yes);
}

llvm::SaveAndRestore<unsigned> Diagrams::descend() {
  if (depth_ == mostDepth)
    throw GaveUp("its control depends on too many bits");
  return {depth_, depth_ + 1};
}

Node Diagrams::make(unsigned level, Node low, Node high) {
  if (workLeft_ == 0)
    throw GaveUp("its secret control is too intricate to follow");
  --workLeft_;
  if (low == high)
    return low;
  const auto [entry, isNew] = unique_.try_emplace({level, low, high}, nodes_.size());
  if (isNew)
    nodes_.push_back({level, low, high});
  return entry->second;
}

Node Diagrams::select(Node condition, Node chosen, Node other) {
  if (nodes_[condition].level == 0)
    return condition == no ? other : chosen;
  if (chosen == other)
    return chosen;
  if (chosen == yes && other == no)
    return condition;
  const Triple key{condition, chosen, other};
  if (const auto known = selections_.find(key); known != selections_.end())
    return known->second;
  const unsigned level =
      std::max({nodes_[condition].level, nodes_[chosen].level, nodes_[other].level});
  const auto deeper = descend();
  const auto side = [&](bool value) {
    return select(given(condition, level, value), given(chosen, level, value),
                  given(other, level, value));
  };
  const Node low = side(false);
  const Node result = make(level, low, side(true));
  return selections_[key] = result;
}

Node Diagrams::combine(unsigned key, Node a, Node b,
                       llvm::function_ref<Integer(Integer, Integer)> function) {
  const unsigned level = std::max(nodes_[a].level, nodes_[b].level);
  if (level == 0)
    return leaf(function(*constantOf(a), *constantOf(b)));
  if (key == equalityKey && a == b)
    return yes;
  if (const auto known = combinations_.find({key, a, b}); known != combinations_.end())
    return known->second;
  const auto deeper = descend();
  const auto side = [&](bool value) {
    return combine(key, given(a, level, value), given(b, level, value), function);
  };
  const Node low = side(false);
  const Node result = make(level, low, side(true));
  return combinations_[{key, a, b}] = result;
}

Node Diagrams::equal(Node a, Node b) {
  return combine(equalityKey, a, b, [](Integer x, Integer y) { return x == y; });
}

Node Diagrams::compose(Node a, llvm::function_ref<Node(Integer)> function) {
  if (const std::optional<Integer> value = constantOf(a))
    return function(*value);
  llvm::DenseMap<Node, Node> done;
  const auto visit = [&](const auto &self, Node node) -> Node {
    if (const auto known = done.find(node); known != done.end())
      return known->second;
    const Entry entry = nodes_[node];
    Node result = 0;
    if (entry.level == 0) {
      result = function(values_[entry.low]);
    } else {
      const auto deeper = descend();
      const Node low = self(self, entry.low);
      const Node high = self(self, entry.high);
      result = select(make(entry.level, no, yes), high, low);
    }
    return done[node] = result;
  };
  return visit(visit, a);
}

Node Diagrams::pick(Node a, llvm::function_ref<Node(Integer)> function) {
  if (const std::optional<Integer> value = constantOf(a))
    return function(*value);
  std::map<Integer, Node> choices;
  for (const Integer value : valuesOf(a, yes))
    choices[value] = function(value);
  if (std::ranges::all_of(
          choices, [&](const auto &choice) { return constantOf(choice.second).has_value(); }))
    return compose(a, [&](Integer value) { return choices.at(value); });
  Node picked = no;
  for (const auto &[value, choice] : choices)
    picked = select(equal(a, leaf(value)), choice, picked);
  return picked;
}

std::set<Diagrams::Integer> Diagrams::valuesOf(Node a, Node condition) {
  std::set<Integer> values;
  llvm::DenseSet<std::pair<Node, Node>> seen;
  std::vector<std::pair<Node, Node>> waiting{{a, condition}};
  while (!waiting.empty()) {
    const auto [node, where] = waiting.back();
    waiting.pop_back();
    if (where == no || !seen.insert({node, where}).second)
      continue;
    // Any other condition holds somewhere.
    if (const std::optional<Integer> value = constantOf(node)) {
      values.insert(*value);
      continue;
    }
    const unsigned level = std::max(nodes_[node].level, nodes_[where].level);
    for (const bool value : {false, true})
      waiting.emplace_back(given(node, level, value), given(where, level, value));
  }
  return values;
}

Diagrams::Integer Diagrams::onlyValue(Node a, Node condition, const char *reason) {
  if (const std::optional<Integer> value = constantOf(a))
    return *value;
  const std::set<Integer> values = valuesOf(a, condition);
  if (values.empty())
    throw GaveUp(reason);
  if (values.size() > 1)
    throw Undecided(reason, equal(a, leaf(*values.begin())));
  return *values.begin();
}

void Diagrams::forgetResults() {
  for (Table *table : {&selections_, &combinations_})
    if (table->size() > mostRemembered)
      table->clear();
}

} // namespace atomc::audit::exact
