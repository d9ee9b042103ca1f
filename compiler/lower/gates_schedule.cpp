// Puts the gates of a stretch in registers, evicting the code whose next use is furthest (Belady).

#include "lower/gates.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <limits>
#include <set>

namespace atomc::lower {
namespace {

using target::CodeStep;

class CircuitScheduler {
public:
  CircuitScheduler(const Gates &gates, const Stretch &stretch, unsigned registers,
                   unsigned firstSpare)
      : gates_(gates), stretch_(stretch), held_(registers), nextSpare_(firstSpare) {
    for (const auto &[node, home] : stretch.inputs)
      homes_[node] = {home, 2 * node};
    order();
  }

  target::Circuit run() {
    for (const Task &task : tasks_) {
      if (task.slot)
        store(*task.slot, task.literal);
      else
        compute(nodeOf(task.literal));
    }
    return std::move(steps_);
  }

private:
  /// Stores a literal, or without a slot computes its node.
  struct Task {
    Literal literal = 0;
    std::optional<unsigned> slot;
  };
  /// A copy in memory, of a node or of its negation.
  struct Copy {
    Stretch::Home home;
    Literal literal = 0;
  };

  /// The gates keep their order, and each output follows its gate at once.
  void order() {
    std::multimap<unsigned, Task> stores;
    std::set<unsigned> needed;
    for (const auto &[slot, literal] : stretch_.outputs) {
      stores.emplace(nodeOf(literal), Task{literal, slot});
      needed.insert(nodeOf(literal));
    }
    const auto isGate = [&](unsigned node) { return node != 0 && !stretch_.inputs.contains(node); };
    for (auto node = needed.end(); node != needed.begin();)
      if (isGate(*--node))
        needed.insert({nodeOf(gates_.nodes()[*node].left), nodeOf(gates_.nodes()[*node].right)});
    for (const unsigned node : needed) {
      if (isGate(node)) {
        uses_[nodeOf(gates_.nodes()[node].left)].push_back(tasks_.size());
        uses_[nodeOf(gates_.nodes()[node].right)].push_back(tasks_.size());
        tasks_.push_back({2 * node});
      }
      for (auto [store, end] = stores.equal_range(node); store != end; ++store) {
        uses_[node].push_back(tasks_.size());
        tasks_.push_back(store->second);
      }
    }
  }

  std::size_t nextUseOf(unsigned node) {
    return uses_[node].empty() ? std::numeric_limits<std::size_t>::max() : uses_[node].front();
  }

  /// Frees a register other than `kept`.
  unsigned vacate(std::optional<unsigned> kept = {}) {
    std::optional<unsigned> best;
    const auto idleUntil = [&](unsigned index) {
      return held_[index] ? nextUseOf(nodeOf(*held_[index])) : std::numeric_limits<size_t>::max();
    };
    for (unsigned index = 0; index < held_.size(); ++index)
      if (index != kept && (!best || idleUntil(index) > idleUntil(*best)))
        best = index;
    if (const std::optional<Literal> evicted = std::exchange(held_[*best], std::nullopt))
      if (const unsigned node = nodeOf(*evicted);
          node != 0 && !uses_[node].empty() && !homes_.contains(node)) {
        steps_.push_back({.op = CodeStep::Op::Store, .to = *best, .slot = nextSpare_});
        homes_[node] = {{nextSpare_++}, *evicted};
      }
    return *best;
  }

  /// The register that holds the node or its negation.
  unsigned fetch(Literal wanted, std::optional<unsigned> kept = {}) {
    for (unsigned index = 0; index < held_.size(); ++index)
      if (held_[index] && nodeOf(*held_[index]) == nodeOf(wanted))
        return index;
    const unsigned to = vacate(kept);
    if (nodeOf(wanted) == 0) {
      steps_.push_back({.op = CodeStep::Op::Constant, .to = to, .left = wanted});
      held_[to] = wanted;
      return to;
    }
    const auto &[home, literal] = homes_.at(nodeOf(wanted));
    steps_.push_back({.op = home.publicBit ? CodeStep::Op::LoadPublic : CodeStep::Op::Load,
                      .to = to,
                      .left = home.publicBit.value_or(0),
                      .slot = home.slot});
    held_[to] = literal;
    return to;
  }

  void orient(unsigned index, Literal wanted) {
    if (std::exchange(held_[index], wanted) != wanted)
      steps_.push_back({.op = CodeStep::Op::Not, .to = index});
  }

  /// Not (x and y) is (not x) or (not y): whether the code of not x is at least that of y.
  void compute(unsigned node) {
    auto [x, y] = gates_.nodes()[node];
    unsigned first = fetch(x);
    unsigned second = fetch(y, first);
    if (held_[first] == x) {
      std::swap(x, y);
      std::swap(first, second);
    }
    orient(first, negated(x));
    orient(second, y);
    uses_[nodeOf(x)].pop_front();
    uses_[nodeOf(y)].pop_front();
    const unsigned to = vacate();
    steps_.push_back({.op = CodeStep::Op::AtLeast, .to = to, .left = first, .right = second});
    held_[to] = negated(2 * node);
  }

  void store(unsigned slot, Literal literal) {
    const unsigned from = fetch(literal);
    orient(from, literal);
    uses_[nodeOf(literal)].pop_front();
    // What the slot holds may still be needed, and then has only a register.
    const auto replaced =
        std::ranges::find(homes_, slot, [](const auto &entry) { return entry.second.home.slot; });
    if (replaced != homes_.end()) {
      const unsigned node = replaced->first;
      if (!uses_[node].empty())
        fetch(2 * node, from);
      homes_.erase(node);
    }
    steps_.push_back({.op = CodeStep::Op::Store, .to = from, .slot = slot});
    homes_.try_emplace(nodeOf(literal), Copy{{slot}, literal});
  }

  const Gates &gates_;
  const Stretch &stretch_;
  std::vector<Task> tasks_;
  /// By node: the tasks that are still to read it.
  std::map<unsigned, std::deque<std::size_t>> uses_;
  std::map<unsigned, Copy> homes_;
  std::vector<std::optional<Literal>> held_;
  unsigned nextSpare_;
  target::Circuit steps_;
};

} // namespace

target::Circuit scheduleCircuit(const Gates &gates, const Stretch &stretch, unsigned registers,
                                unsigned firstSpare) {
  assert(registers >= 2);
  return CircuitScheduler(gates, stretch, registers, firstSpare).run();
}

} // namespace atomc::lower
