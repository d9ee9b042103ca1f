#pragma once

#include "check/flow/value.h"

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

namespace atomc::audit {

struct CellAt {
  std::uint32_t index = 0;
  Cell cell;
};

/// Cells at consecutive indices.
struct Run {
  std::uint32_t first = 0;
  std::vector<Cell> cells;
};

/// All that one call depended on, and all that it did. Its outputs may hold stand-ins.
struct CallSummary {
  /// A bit for each register whose value at entry mattered, and those values in order.
  std::uint64_t inspected = 0;
  std::vector<Value> inputs;
  std::vector<Run> reads;
  std::vector<Value> outputs;
  std::vector<Run> writes;
  /// The written cells that are stand-ins.
  std::vector<CellAt> copies;
  /// For each written cell, in order, its State::writers. Empty unless those are replayed.
  std::vector<std::uint32_t> writers;
  std::size_t cellCount = 0;
  /// The last caller that was told of these reads and writes, and need not be told again.
  std::uint64_t knownTo = 0;
};

/// Summaries by entry, stack pointer and the registers that mattered.
class CallCache {
public:
  struct Key {
    std::uint32_t entry = 0;
    std::uint32_t stackPointer = 0;
  };

  void remember(Key key, CallSummary summary);

  /// A summary whose inputs `registerValue` gives, and whose reads `memoryMatches`; or null.
  CallSummary *find(Key key, const std::function<Value(unsigned)> &registerValue,
                    const std::function<bool(const CallSummary &)> &memoryMatches);

private:
  using Buckets = std::unordered_map<std::size_t, std::deque<CallSummary>>;
  /// Paths through one function may inspect different registers.
  using ByInspected = std::map<std::uint64_t, Buckets>;

  ByInspected &of(Key key) { return calls_[std::uint64_t{key.entry} << 32 | key.stackPointer]; }

  std::unordered_map<std::uint64_t, ByInspected> calls_;
  std::size_t bytes_ = 0;
  std::vector<Value> inputs_;
};

} // namespace atomc::audit
