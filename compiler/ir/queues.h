#pragma once

#include "ir/schedule.h"

#include <cstdint>

/// The meaning of a queue that proofs, cost analysis and generated code share.
namespace atomc::ir {

/// A shuffled or rotated queue scales a random integer of this many bits to its length.
constexpr unsigned queueRandomBits = 24;

/// Which runs of `pop` multiply. Each earns `gain`, and one that brings the credit to `price`
/// spends that.
struct Pace {
  Pace(const Queue &queue, unsigned size);

  /// Whether the run with this number, from 0, multiplies.
  bool multiplies(std::int64_t turn) const;

  std::int64_t gain;
  std::int64_t price;
  /// The credit at first: a debt, while the queue fills.
  std::int64_t start;
};

/// A use of a register that might miss a multiplication, or a queue that might end with one.
struct EarlyUse {
  const Stmt *push;
  /// The Load, or null if the queue's block ends.
  const Expr *use;
};

/// Proofs count a multiplication as done when it is pushed. That is sound if this finds nothing.
std::optional<EarlyUse> findEarlyUse(const Schedule &schedule);

/// Whether the time that some drain takes shows how many entries it finds.
bool hasUnpaddedDrain(const Schedule &schedule);

/// Whether `leaks drain` covers this queue. It covers none that is drained in a loop, since a drain
/// in each round could show every bit.
bool declaresDrain(const Schedule &schedule, QueueId queue);

} // namespace atomc::ir
