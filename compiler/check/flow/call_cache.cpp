#include "check/flow/call_cache.h"

namespace atomc::audit {
namespace {

/// Of summaries that differ only in the memory that they read.
constexpr std::size_t bucketLimit = 32;
constexpr std::size_t byteLimit = std::size_t{256} << 20;

std::size_t hashOf(const std::vector<Value> &values) {
  std::size_t hash = 0;
  for (const Value &value : values)
    hash = (hash + value.bits + (std::size_t{value.labels} << 24)) * 0x9e3779b97f4a7c15;
  return hash;
}

std::size_t bytesOf(const CallSummary &summary) {
  return summary.cellCount * sizeof(CellAt) + 2 * sizeof(Registers);
}

} // namespace

void CallCache::remember(Key key, CallSummary summary) {
  if (bytes_ > byteLimit) {
    calls_.clear();
    bytes_ = 0;
  }
  auto &bucket = of(key)[summary.inspected][hashOf(summary.inputs)];
  bytes_ += bytesOf(summary);
  bucket.push_front(std::move(summary));
  if (bucket.size() > bucketLimit) {
    bytes_ -= bytesOf(bucket.back());
    bucket.pop_back();
  }
}

CallSummary *CallCache::find(Key key, const std::function<Value(unsigned)> &registerValue,
                             const std::function<bool(const CallSummary &)> &memoryMatches) {
  for (auto &[inspected, buckets] : of(key)) {
    inputs_.clear();
    for (std::uint64_t rest = inspected; rest != 0; rest &= rest - 1)
      inputs_.push_back(registerValue(std::countr_zero(rest)));
    const auto bucket = buckets.find(hashOf(inputs_));
    if (bucket == buckets.end())
      continue;
    for (CallSummary &summary : bucket->second)
      if (summary.inputs == inputs_ && memoryMatches(summary))
        return &summary;
  }
  return nullptr;
}

} // namespace atomc::audit
