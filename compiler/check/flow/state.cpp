#include "check/flow/state.h"

#include "check/power/form.h"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

namespace atomc::audit {
namespace {

/// A call shorter than this is interpreted faster than it is remembered.
constexpr std::uint64_t workWorthRemembering = 100;
/// The cost of a replay, in the time of an instruction.
constexpr std::size_t stepsPerReplay = 10;
constexpr std::size_t cellsPerStep = 128;

std::vector<Run> runsOf(std::vector<CellAt> cells) {
  std::ranges::sort(cells, {}, &CellAt::index);
  std::vector<Run> runs;
  for (const auto &[index, cell] : cells) {
    if (runs.empty() || runs.back().first + runs.back().cells.size() != index)
      runs.push_back({index});
    runs.back().cells.push_back(cell);
  }
  return runs;
}

} // namespace

Value State::substitute(Value value, const Registers &entry) {
  return value.labels & label::standIn ? entry[registerOf(value.origin)] : value;
}

Cell State::substitute(Cell cell, const Registers &entry) {
  return cell.labels & label::standIn ? cellOf(entry[registerOf(cell.origin)], cell.bits) : cell;
}

Value State::peek(Value value) const {
  while (value.labels & label::standIn)
    value = substitute(value, calls_[depthOf(value.origin)].entry);
  return value;
}

bool State::memoryMatches(const CallSummary &summary) const {
  return std::ranges::all_of(summary.reads, [&](const Run &run) {
    if (memory.holds(run.first, run.cells))
      return true;
    for (std::uint32_t offset = 0; offset < run.cells.size(); ++offset) {
      const Cell cell = memory[run.first + offset];
      if (run.cells[offset] !=
          (cell.labels & label::standIn ? cellOf(peek(cell.value()), cell.bits) : cell))
        return false;
    }
    return true;
  });
}

/// The power domain reads such a cell before it is replaced, so a call that was judged with it has
/// it among its reads.
bool State::replacesUnseenKey(const CallSummary &summary) const {
  for (const Run &run : summary.writes)
    for (std::uint32_t index = run.first; index < run.first + run.cells.size(); ++index) {
      if (!dependsOnKey(memory[index].value()))
        continue;
      const auto after = std::ranges::upper_bound(summary.reads, index, {}, &Run::first);
      if (after == summary.reads.begin() || index - after[-1].first >= after[-1].cells.size())
        return true;
    }
  return false;
}

/// The callers depend on what the replayed call depended on, and have written what it writes.
void State::tellCaller(CallSummary &summary) {
  const std::uint64_t caller = calls_[depth_ - 1].identity;
  const bool known = std::exchange(summary.knownTo, caller) == caller;
  for (std::uint64_t rest = summary.inspected; rest != 0; rest &= rest - 1)
    resolve(registers[std::countr_zero(rest)]);
  for (const Run &run : summary.reads)
    // A run that matches, and is not held as it is, has a stand-in.
    if (!known || !memory.holds(run.first, run.cells))
      for (std::uint32_t offset = 0; offset < run.cells.size(); ++offset)
        resolve(read(run.first + offset));
  if (known)
    return;
  for (const Run &run : summary.writes)
    for (std::uint32_t offset = 0; offset < run.cells.size(); ++offset)
      noteWrite(run.first + offset);
}

bool State::replay(std::uint32_t entry) {
  CallSummary *summary = cache_.find(
      {entry, registers[architecture_.stackPointer].bits},
      [&](unsigned index) { return peek(registers[index]); },
      [&](const CallSummary &candidate) {
        return memoryMatches(candidate) && !(guardsKey && replacesUnseenKey(candidate));
      });
  if (!summary)
    return false;

  if (depth_ != 0)
    tellCaller(*summary);

  const Registers before = registers;
  for (const Run &run : summary->writes)
    memory.setAgain(run.first, run.cells);
  if (auto writer = summary->writers.begin(); replaysWriters)
    for (const Run &run : summary->writes)
      for (std::uint32_t offset = 0; offset < run.cells.size(); ++offset)
        writers[run.first + offset] = *writer++;
  for (const CellAt &copy : summary->copies)
    memory.set(copy.index, substitute(copy.cell, before));
  for (unsigned index = 0; index < summary->outputs.size(); ++index)
    registers[index] = substitute(summary->outputs[index], before);
  work += stepsPerReplay + summary->cellCount / cellsPerStep;
  return true;
}

void State::beginRecording(std::uint32_t entry, std::uint32_t returnAddress) {
  if (depth_ == maxDepth)
    return;
  Recording &call = calls_[depth_];
  call.key = {entry, registers[architecture_.stackPointer].bits};
  call.returnAddress = returnAddress;
  call.workAtEntry = work;
  call.entry = registers;
  call.inspected = 0;
  call.repeatable = true;
  call.reads.clear();
  call.writes.clear();
  call.identity = ++recordings_;
  call.serial += 2;
  if (call.serial == 0 || call.stamps.size() != memory.size()) {
    call.stamps.assign(memory.size(), 0);
    call.serial = 2;
  }
  for (unsigned index = 0; index < architecture_.registers.size(); ++index)
    if (index != architecture_.stackPointer)
      registers[index] = {0, ~0U, label::standIn, depth_ * maxRegisters + index};
  ++depth_;
}

CallSummary State::summarize(const Recording &call) const {
  CallSummary summary{.inspected = call.inspected,
                      .reads = runsOf(call.reads),
                      .cellCount = call.reads.size() + call.writes.size()};
  for (std::uint64_t rest = call.inspected; rest != 0; rest &= rest - 1)
    summary.inputs.push_back(peek(call.entry[std::countr_zero(rest)]));
  summary.outputs.assign(registers.begin(), registers.begin() + architecture_.registers.size());
  std::vector<CellAt> written;
  written.reserve(call.writes.size());
  for (const std::uint32_t index : call.writes) {
    written.push_back({index, memory[index]});
    if (memory[index].labels & label::standIn)
      summary.copies.push_back(written.back());
  }
  summary.writes = runsOf(std::move(written));
  if (replaysWriters)
    for (const Run &run : summary.writes)
      std::copy_n(writers.begin() + run.first, run.cells.size(),
                  std::back_inserter(summary.writers));
  return summary;
}

void State::endRecording() {
  assert(depth_ != 0);
  const Recording &call = calls_[--depth_];
  for (unsigned index = 0; index < architecture_.registers.size(); ++index)
    registers[index] = substitute(registers[index], call.entry);
  if (depth_ != 0)
    for (const CellAt &input : call.reads)
      noteRead(input.index, input.cell);
  for (const std::uint32_t index : call.writes)
    write(index, substitute(memory[index], call.entry));
}

std::optional<std::uint32_t> State::returnThrough(Value target) {
  if (!(target.labels & label::standIn) || registerOf(target.origin) != architecture_.link)
    return std::nullopt;
  // An outer call's stand-in is resolved when it is read.
  assert(depthOf(target.origin) == depth_ - 1);
  const Recording &call = calls_[depth_ - 1];
  if (call.repeatable && work - call.workAtEntry >= workWorthRemembering)
    cache_.remember(call.key, summarize(call));
  endRecording();
  return call.returnAddress;
}

void State::abandonIrregularRecordings() {
  for (unsigned depth = 0; depth < depth_; ++depth)
    if (calls_[depth].inspected >> architecture_.link & 1)
      while (depth_ > depth)
        endRecording();
}

void State::abandonRecordings() {
  while (depth_ != 0)
    endRecording();
}

} // namespace atomc::audit
