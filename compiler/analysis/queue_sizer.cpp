#include "analysis/queue_sizer.h"

#include "ir/printer.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/wording.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace atomc::analysis {

std::string describeProbability(double probability) {
  if (probability >= 0.001)
    return llvm::formatv("{0:F4}", probability);
  return llvm::formatv("{0:e2} (2^{1:F1})", probability, std::log2(probability));
}

std::string QueuePlan::describe() const {
  const std::string start = quote(queue.name) + " has " + countOf(size, "slot", "slots");
  if (!occupancy)
    return start + ". How often it overflows is unknown: " + obstacle + '.';
  const std::string exponent = " exponent of " + countOf(k, "bit", "bits");
  if (!occupancy->canOverflow)
    return start + ", and no" + exponent + " overflows it.";
  return start + ", and a uniformly random" + exponent + " overflows it with probability " +
         describeProbability(occupancy->overflowProbability) + '.';
}

Traffic QueueSizer::trafficOf(const ir::Schedule &schedule, ir::QueueId queue, unsigned k) {
  Known &known = known_[ir::print(schedule)];
  if (known.models.empty() && known.obstacle.empty()) {
    try {
      const automaton::Automaton &automaton =
          models_->of(schedule, Deadline(request_.timeoutSeconds)).build();
      while (known.models.size() < schedule.queues.size())
        known.models.emplace_back(automaton, known.models.size());
    } catch (const GaveUp &reason) {
      known.obstacle = reason.what();
    }
  }
  if (known.models.empty())
    throw GaveUp(known.obstacle);
  const Deadline deadline(request_.timeoutSeconds);
  try {
    return known.models[queue].unroll(k, deadline);
  } catch (const GaveUp &) {
    if (std::optional<Traffic> traffic = enumerateTraffic(schedule, queue, k, deadline))
      return std::move(*traffic);
    throw;
  }
}

double QueueSizer::failureOfEach(const ir::Schedule &schedule) const {
  return schedule.mayFail ? request_.failure / static_cast<double>(schedule.queues.size()) : 0;
}

unsigned QueueSizer::needed(const ir::Schedule &schedule, ir::QueueId queue, unsigned k) {
  return sizeNeeded(trafficOf(schedule, queue, k), schedule.queues[queue], failureOfEach(schedule),
                    Deadline(request_.timeoutSeconds));
}

QueuePlan QueueSizer::plan(const ir::Schedule &schedule, ir::QueueId id, unsigned k) {
  const ir::Queue &queue = schedule.queues[id];
  auto &plans = known_[ir::print(schedule)].plans;
  if (const auto found = plans.find({id, k}); found != plans.end())
    return found->second;

  std::optional<unsigned> size = request_.size ? request_.size : queue.size;
  QueuePlan plan{queue, k};
  try {
    const Traffic traffic = trafficOf(schedule, id, k);
    const Deadline deadline(request_.timeoutSeconds);
    if (!size)
      size = sizeNeeded(traffic, queue, failureOfEach(schedule), deadline);
    plan.occupancy = followOccupancy(traffic, queue, *size, deadline);
  } catch (const GaveUp &reason) {
    plan.obstacle = reason.what();
  }
  if (!size)
    throw Error({queue.where, "the size that this queue needs is unknown: " + plan.obstacle,
                 "choose one with --queue-size, under 'may fail'"},
                ExitStatus::Unknown);
  plan.size = *size;
  if (plan.size > limits::arrayElements)
    throw Error(queue.where,
                "this queue needs " + std::to_string(plan.size) + " slots, and the limit is " +
                    std::to_string(limits::arrayElements),
                "pop it more often, or use a shorter exponent");
  if (!schedule.mayFail && (!plan.occupancy || plan.occupancy->canOverflow))
    throw Error(queue.where,
                "this queue may overflow its " + countOf(plan.size, "slot", "slots") +
                    ", and the schedule does not say 'may fail'",
                "leave out --queue-size, or add the clause");
  return plans[{id, k}] = plan;
}

} // namespace atomc::analysis
