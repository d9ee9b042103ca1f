#pragma once

#include "analysis/cost.h"
#include "analysis/queue_sizer.h"

#include <llvm/Support/JSON.h>

/// What `atomc explain` says of queues.
namespace atomc::analysis {

struct QueueReport {
  /// Its size is 0 if none could be found, for the reason in its `obstacle`.
  QueuePlan plan;
  /// A size that overflows less often than `failure`.
  std::optional<unsigned> needed;
  double failure = 0;
  /// The schedule's multiplications for a bit of a long exponent, counted when they are performed.
  std::optional<mpq_class> executedPerBit;
};

/// `perBit` is null if it is not known. Throws Error if a size that is given needs `may fail`.
std::vector<QueueReport> explainQueues(const ir::Schedule &schedule, const Counts *perBit,
                                       unsigned k, QueueSizer sizer);

std::vector<std::string> queueSentences(const QueueReport &report);
std::string drainSentence(const QueueReport &report);
/// What one drain of each queue tells at most, such as `4.1 bits`.
std::string drainLeakText(const std::vector<QueueReport> &reports);
llvm::json::Value queueJson(const QueueReport &report);

} // namespace atomc::analysis
