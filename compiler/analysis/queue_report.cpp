#include "analysis/queue_report.h"

#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::analysis {

std::vector<QueueReport> explainQueues(const ir::Schedule &schedule, const Counts *perBit,
                                       unsigned k, QueueSizer sizer) {
  std::vector<QueueReport> reports;
  for (ir::QueueId id = 0; id < schedule.queues.size(); ++id) {
    QueueReport report{.plan = {schedule.queues[id], k}, .failure = sizer.failureOfEach(schedule)};
    try {
      report.needed = sizer.needed(schedule, id, k);
    } catch (const GaveUp &reason) {
      report.plan.obstacle = reason.what();
    }
    if (report.needed || sizer.request().size || report.plan.queue.size)
      report.plan = sizer.plan(schedule, id, k);
    // In the long run, either the pops keep up, or the drain does what they leave.
    if (perBit && schedule.queues.size() == 1)
      report.executedPerBit = (*perBit)[Measure::Multiply] - (*perBit)[Measure::Pushes] +
                              std::max((*perBit)[Measure::Pushes], (*perBit)[Measure::Pops]);
    reports.push_back(std::move(report));
  }
  return reports;
}

std::vector<std::string> queueSentences(const QueueReport &report) {
  const QueuePlan &plan = report.plan;
  if (plan.size == 0)
    return {"The size that " + quote(plan.queue.name) + " needs is unknown: " + plan.obstacle +
            '.'};
  std::vector<std::string> sentences{plan.describe()};
  if (report.needed)
    sentences.push_back((report.failure == 0
                             ? "Never to overflow"
                             : "For a probability below " + describeProbability(report.failure)) +
                        ", it needs " + countOf(*report.needed, "slot", "slots") + '.');
  if (const std::optional<Occupancy> &seen = plan.occupancy)
    sentences.push_back(llvm::formatv(
        "On average {0:F1} multiplications are pushed and {1:F1} performed, of which {2} are "
        "dummies, on an empty queue.",
        seen->pushes, seen->multiplications,
        seen->dummies < 0.01 && seen->dummies > 0 ? llvm::formatv("{0:e1}", seen->dummies).str()
                                                  : llvm::formatv("{0:F2}", seen->dummies).str()));
  if (report.executedPerBit)
    sentences.push_back("The cost counts a multiplication when it is pushed. With the dummies, " +
                        report.executedPerBit->get_str() + " are performed for a bit.");
  return sentences;
}

std::string drainSentence(const QueueReport &report) {
  const QueuePlan &plan = report.plan;
  const std::string start = "A drain of " + quote(plan.queue.name) + " shows its length";
  if (!plan.occupancy)
    return start + '.';
  return llvm::formatv(
      "{0}: {1:F1} on average and at most {2}, which tells {3:F2} bits of a random "
      "exponent.",
      start, plan.occupancy->meanAtDrain, plan.occupancy->mostAtDrain,
      plan.occupancy->entropyAtDrain);
}

std::string drainLeakText(const std::vector<QueueReport> &reports) {
  double bits = 0;
  for (const QueueReport &report : reports) {
    if (!report.plan.occupancy)
      return "unknown";
    bits += report.plan.queue.padded ? 0 : report.plan.occupancy->entropyAtDrain;
  }
  return llvm::formatv("{0:F1} bits", bits);
}

llvm::json::Value queueJson(const QueueReport &report) {
  const QueuePlan &plan = report.plan;
  llvm::json::Object object{{"name", plan.queue.name},
                            {"k", plan.k},
                            {"rate", plan.queue.rate.get_str()},
                            {"size", plan.size == 0 ? std::nullopt : std::optional(plan.size)},
                            {"size_needed", report.needed},
                            {"size_needed_for", report.failure},
                            {"failure_probability", nullptr}};
  if (report.executedPerBit)
    object["executed_mul_per_bit"] = report.executedPerBit->get_str();
  if (const std::optional<Occupancy> &seen = plan.occupancy) {
    object["failure_probability"] = seen->overflowProbability;
    object["mean_pushed"] = seen->pushes;
    object["mean_executed"] = seen->multiplications;
    object["mean_dummies"] = seen->dummies;
    object["drain"] = llvm::json::Object{{"mean", seen->meanAtDrain},
                                         {"most", seen->mostAtDrain},
                                         {"bits", plan.queue.padded ? 0 : seen->entropyAtDrain}};
  } else {
    object["unknown"] = plan.obstacle;
  }
  return object;
}

} // namespace atomc::analysis
