#pragma once

#include "check/flow/call_cache.h"
#include "check/flow/memory.h"

#include <optional>

namespace atomc::audit {

/// Registers and memory, and a record of what each call under way has read and written.
///
/// A call that is recorded starts with a stand-in in every register but the stack pointer. Copies
/// move a stand-in about; any other use resolves it, and only then does the call depend on that
/// register. So saving the caller's loop counter does not stop a call from being remembered.
///
/// A call is a function of its entry, its stack pointer, the registers that it resolved and the
/// cells that it read before writing them, since one that forks is never remembered. A replay
/// compares all of these, so it leaves what interpreting would leave, and the findings were made
/// the first time. Recording changes no result: it may be abandoned at any point.
class State {
public:
  explicit State(const machine::Architecture &architecture) : architecture_(architecture) {}

  Registers registers{};
  Memory memory;
  /// Instructions interpreted, and the like cost of the calls that were replayed.
  std::uint64_t work = 0;
  /// Whether a call also depends on each cell that it replaces, where that depends on the key.
  bool guardsKey = false;
  /// For each cell, one more than the address of the last instruction that stored an unknown value.
  std::vector<std::uint32_t> writers;
  /// Whether a replay sets those too.
  bool replaysWriters = false;

  Value resolve(Value value) {
    while (value.labels & label::standIn) {
      Recording &call = calls_[depthOf(value.origin)];
      call.inspected |= std::uint64_t{1} << registerOf(value.origin);
      value = call.entry[registerOf(value.origin)];
    }
    return value;
  }
  Cell resolve(Cell cell) {
    return cell.labels & label::standIn ? cellOf(resolve(cell.value()), cell.bits) : cell;
  }
  /// The size of the register that this stands in for.
  unsigned bytesOf(Value standIn) const {
    return architecture_.registers[registerOf(standIn.origin)].width / 8;
  }

  /// May give a stand-in of the innermost call.
  Cell read(std::uint32_t index) {
    Cell cell = memory[index];
    if (depth_ == 0)
      return cell;
    if ((cell.labels & label::standIn) && depthOf(cell.origin) != depth_ - 1)
      cell = resolve(cell);
    noteRead(index, cell);
    return cell;
  }
  void write(std::uint32_t index, Cell cell) {
    memory.set(index, cell);
    if (depth_ != 0)
      noteWrite(index);
  }

  /// Has the effect of the whole call, if one like it is remembered.
  bool replay(std::uint32_t entry);
  void beginRecording(std::uint32_t entry, std::uint32_t returnAddress);
  /// If `target` stands in for the innermost call's return address: remembers that call, and gives
  /// the address.
  std::optional<std::uint32_t> returnThrough(Value target);
  /// Gives up on calls that have computed with their return address, and may never return to it.
  void abandonIrregularRecordings();
  /// Leaves no stand-in anywhere.
  void abandonRecordings();
  void rememberNoCallUnderWay() {
    for (unsigned depth = 0; depth < depth_; ++depth)
      calls_[depth].repeatable = false;
  }
  void forgetCalls() { cache_ = {}; }

private:
  struct Recording {
    CallCache::Key key;
    std::uint32_t returnAddress = 0;
    std::uint64_t workAtEntry = 0;
    Registers entry;
    std::uint64_t inspected = 0;
    std::vector<CellAt> reads;
    std::vector<std::uint32_t> writes;
    /// For each cell: `serial` if this call has read it, one more if written, else less.
    std::vector<std::uint32_t> stamps;
    std::uint32_t serial = 0;
    /// No other recording has the same.
    std::uint64_t identity = 0;
    bool repeatable = true;
  };
  static constexpr unsigned maxDepth = 16;

  static unsigned depthOf(std::uint32_t origin) { return origin / maxRegisters; }
  static unsigned registerOf(std::uint32_t origin) { return origin % maxRegisters; }

  void noteRead(std::uint32_t index, Cell cell) {
    Recording &call = calls_[depth_ - 1];
    if (call.stamps[index] < call.serial) {
      call.stamps[index] = call.serial;
      call.reads.push_back({index, cell});
    }
  }
  void noteWrite(std::uint32_t index) {
    Recording &call = calls_[depth_ - 1];
    if (call.stamps[index] <= call.serial) {
      call.stamps[index] = call.serial + 1;
      call.writes.push_back(index);
    }
  }

  static Value substitute(Value value, const Registers &entry);
  static Cell substitute(Cell cell, const Registers &entry);
  /// Resolves without making any call depend on the value.
  Value peek(Value value) const;
  bool memoryMatches(const CallSummary &summary) const;
  bool replacesUnseenKey(const CallSummary &summary) const;
  void tellCaller(CallSummary &summary);
  CallSummary summarize(const Recording &call) const;
  void endRecording();

  const machine::Architecture &architecture_;
  std::array<Recording, maxDepth> calls_;
  unsigned depth_ = 0;
  std::uint64_t recordings_ = 0;
  CallCache cache_;
};

} // namespace atomc::audit
