#pragma once

#include "support/deadline.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace atomc::audit::exact {

/// A function from the values of Boolean variables to integers. Equal functions are equal nodes.
using Node = std::uint32_t;

/// Thrown where a run cannot go on without knowing a condition.
struct Undecided : GaveUp {
  Undecided(const std::string &reason, Node condition) : GaveUp(reason), condition(condition) {}

  Node condition;
};

/// Bryant's ordered decision diagrams, with integers at their leaves. The newest variable is tested
/// first, so a recurrence over the exponent's bits costs a few nodes for each. An operation throws
/// GaveUp once there has been too much work.
class Diagrams {
public:
  using Integer = std::int64_t;
  /// The constants 0 and 1. A condition has no other leaves.
  static constexpr Node no = 0;
  static constexpr Node yes = 1;

  explicit Diagrams(std::size_t mostWork);

  Node leaf(Integer value);
  Node variable();
  std::optional<Integer> constantOf(Node node) const {
    return nodes_[node].level == 0 ? std::optional(values_[nodes_[node].low]) : std::nullopt;
  }

  Node select(Node condition, Node chosen, Node other);
  Node both(Node a, Node b) { return select(a, b, no); }
  Node either(Node a, Node b) { return select(a, yes, b); }
  Node negated(Node a) { return select(a, no, yes); }
  Node differ(Node a, Node b) { return select(a, negated(b), b); }
  bool implies(Node a, Node b) { return select(a, b, yes) == yes; }

  /// Applies a function leaf by leaf. Results are remembered, so one `key` names one function.
  Node combine(unsigned key, Node a, Node b,
               llvm::function_ref<Integer(Integer, Integer)> function);
  Node equal(Node a, Node b);
  /// A key that nothing has used.
  unsigned newKey() { return ++keys_; }
  /// Puts a diagram in the place of each leaf. The first is quick if those test only older
  /// variables than `a` does, and the second if `a` has few values.
  Node compose(Node a, llvm::function_ref<Node(Integer)> function);
  Node pick(Node a, llvm::function_ref<Node(Integer)> function);
  Node map(Node a, llvm::function_ref<Integer(Integer)> function) {
    return compose(a, [&](Integer value) { return leaf(function(value)); });
  }
  /// The values that it takes where the condition holds.
  std::set<Integer> valuesOf(Node a, Node condition);
  /// The one value that it takes there, or else it throws Undecided with this reason.
  Integer onlyValue(Node a, Node condition, const char *reason);

  /// Frees the remembered results of operations, if they have become many. Nodes stay.
  void forgetResults();

private:
  struct Entry {
    /// 0 for a leaf, whose `low` is the index of its value.
    unsigned level = 0;
    Node low = 0;
    Node high = 0;
  };
  using Triple = std::tuple<unsigned, Node, Node>;
  /// LLVM's hash of a tuple clusters on small numbers.
  struct TripleInfo : llvm::DenseMapInfo<Triple> {
    static unsigned getHashValue(const Triple &triple) {
      constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
      const auto &[a, b, c] = triple;
      return ((a * odd + b) * odd + c) * odd >> 32;
    }
  };
  using Table = llvm::DenseMap<Triple, Node, TripleInfo>;

  llvm::SaveAndRestore<unsigned> descend();
  Node make(unsigned level, Node low, Node high);
  Node given(Node node, unsigned level, bool value) const {
    const Entry &entry = nodes_[node];
    return entry.level != level ? node : value ? entry.high : entry.low;
  }

  std::vector<Entry> nodes_;
  std::vector<Integer> values_;
  std::map<Integer, Node> leaves_;
  Table unique_, selections_, combinations_;
  unsigned levels_ = 0;
  unsigned depth_ = 0;
  unsigned keys_ = 1;
  std::size_t workLeft_;
};

} // namespace atomc::audit::exact
