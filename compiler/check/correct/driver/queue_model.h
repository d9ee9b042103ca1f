#pragma once

#include "check/correct/driver/meanings.h"
#include "ir/queues.h"

#include <functional>

namespace atomc::audit::exact {

struct QueueLayout {
  unsigned size = 0;
  /// Their sizes, smallest first.
  std::vector<unsigned> stages;
};

/// A queue with the layout that lower::Queue describes, for all exponents at once. It is trusted
/// to multiply each entry that it accepts into its target just once, at the latest in a drain. The
/// group commutes and no target is used in between, so that is what the schedule means.
///
/// It does so because it keeps this invariant, where the entry o is the one that has o before it.
/// Let j be the first stage with `length - fresh[j] <= o`. The entry lies in that stage at
/// `pops + o` modulo its size; and if there is none, in the ring at `head + o`.
/// - A pop takes one from `length` and adds one to `pops` and `head`, so no entry moves. A pop of
///   an empty queue has no entry to care for.
/// - A push adds one to `length` and to each `fresh`. The first stage then holds only entries that
///   came since it was emptied, which are no more than its size, so they have a slot each.
/// - To empty a stage copies the newest `fresh` entries to where the next stage or the ring keeps
///   them, and whatever else it overwrites is no entry. By then the earlier stages are empty.
class QueueModel {
public:
  /// Its variables. The stages follow the ring, and a dummy's target is the number of registers.
  struct Cells {
    std::vector<Node> &factors, &targets, &counters;
    /// The registers that it multiplies into.
    std::vector<Node> &registers;
  };
  using Arithmetic = std::function<Node(ir::Op, Node, Node)>;

  QueueModel(const ir::Queue &queue, const QueueLayout &layout, Cells cells, Diagrams &diagrams,
             Meanings &meanings, Arithmetic arithmetic);

  /// Makes it empty. Slots without an entry hold `filler`.
  void clear(Node filler);
  /// Gives the condition that it overflows.
  Node push(Node wanted, Node target, Node factor);
  /// Tells whether this one multiplies.
  bool pop();

  /// A drain calls `gather`, and then `consumeNext` for the rounds 0, 1, ... while `hasEntries`.
  void gather();
  void consumeNext(unsigned round);
  Node hasEntries();

private:
  using Integer = Diagrams::Integer;
  enum Counter : unsigned { Length, Head, Credit, Pops, Pushes, FirstFresh };
  struct Ring {
    unsigned first = 0;
    unsigned size = 0;
  };

  Node &counter(unsigned which) { return cells_.counters[which]; }
  Integer known(Counter which);
  Node plus(Node a, Integer b) { return arithmetic_(ir::Op::Add, a, diagrams_.leaf(b)); }
  Node less(Node a, Node b) { return arithmetic_(ir::Op::Less, a, b); }
  Node modulo(Node a, unsigned size);
  Node slotAt(Node offset);
  void storeIf(Node condition, unsigned slot, Node target, Node factor);
  void copyIf(Node condition, unsigned to, unsigned from);
  void emptyStage(unsigned level);
  void consume(Node slot);

  const ir::Pace pace_;
  Cells cells_;
  Diagrams &diagrams_;
  Meanings &meanings_;
  Arithmetic arithmetic_;
  const unsigned size_;
  std::vector<Ring> stages_;
};

} // namespace atomc::audit::exact
