#include "check/flow/domain.h"

// What the workers of generated code return.

namespace atomc::audit {
namespace {

/// More than any result has.
constexpr std::uint32_t maxOutputBytes = 1 << 13;

} // namespace

/// Gives what CallSite::worker holds for this call.
std::uint32_t FlowDomain::beginWorker(std::uint32_t function) {
  const auto worker = std::ranges::find(policy_.workers, function, &Worker::address);
  if (worker == policy_.workers.end())
    return 0;
  seen.calledCode.insert(worker->code);
  WorkerCall call{.address = function};
  // The result is its first argument, or follows a context, which it only reads.
  for (unsigned slot = 0; worker->zeroesResult && slot < 2; ++slot)
    if (const Value pointer = argument(slot); pointer.known())
      call.written.try_emplace(pointer.bits, maxOutputBytes);
  const auto same = std::ranges::find_if(workerCalls_, [&](const WorkerCall &other) {
    return other.address == function &&
           std::ranges::equal(other.written, call.written,
                              [](const auto &a, const auto &b) { return a.first == b.first; });
  });
  if (same != workerCalls_.end())
    return same - workerCalls_.begin() + 1;
  workerCalls_.push_back(std::move(call));
  return workerCalls_.size();
}

void FlowDomain::noteOutput(std::uint32_t address, unsigned bytes) {
  for (const CallSite &site : callers_)
    if (site.worker != 0)
      for (auto &[pointer, written] : workerCalls_[site.worker - 1].written)
        for (std::uint32_t offset = address - pointer;
             offset < maxOutputBytes && offset < address - pointer + bytes; ++offset)
          written[offset] = true;
}

Value FlowDomain::result() {
  Value value;
  for (unsigned part = 0; part < architecture_.pointerBytes / architecture_.registerBytes; ++part)
    value = value | get(architecture_.resultRegister(architecture_.pointerBytes) + part)
                        << 8 * architecture_.registerBytes * part;
  return value;
}

void FlowDomain::setResult(Value value) {
  const unsigned width = 8 * architecture_.registerBytes;
  for (unsigned part = 0; part < architecture_.pointerBytes / architecture_.registerBytes; ++part)
    set(architecture_.resultRegister(architecture_.pointerBytes) + part,
        field(value, width * part, width));
}

void FlowDomain::labelResultOf(const CallSite &site) {
  if (site.scheduleResult) {
    endSchedule(*site.scheduleResult);
  } else if (site.worker != 0) {
    // What cannot be negative is no status, whatever its function is called.
    const Value status = result();
    if (secrets.behind(status.labels) != 0 && (status.maximum() & statusSign()) != 0)
      returnedWorker_ = site.worker;
  } else if (std::ranges::count(policy_.statusFunctions, site.callee) != 0) {
    for (unsigned part = 0; part < architecture_.pointerBytes / architecture_.registerBytes;
         ++part) {
      const unsigned index = architecture_.resultRegister(architecture_.pointerBytes) + part;
      const Value value = get(index);
      if (secrets.behind(value.labels) != 0)
        set(index, {value.bits, value.unknown, statusLabel_});
    }
  }
}

/// This takes the header's word, as the report says: the status is public, and is 0, or negative
/// with the result zeroed. Only the registers of the status lose their labels. The zeros stay a
/// secret to every branch and address, and merely stop being leftovers, since callers return
/// without wiping them.
void FlowDomain::assumeStatus(std::uint32_t worker, bool failed) {
  const Value status = result();
  if (!failed)
    return setResult(constant(0));
  setResult({status.bits | statusSign(), status.unknown & ~statusSign()});
  for (const auto &[pointer, written] : workerCalls_[worker - 1].written)
    for (std::uint32_t offset = 0; offset < maxOutputBytes && written[offset]; ++offset) {
      const std::uint32_t cell = cellsAt(pointer + offset, 1).value();
      if (secrets.behind(state_.memory[cell].labels) != 0)
        state_.write(cell, cellOf(unknownValue(8, statusLabel_)));
    }
}

} // namespace atomc::audit
