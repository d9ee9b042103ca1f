#pragma once

#include "analysis/occupancy.h"
#include "verify/model.h"

namespace atomc::analysis {

/// What the user asks of every queue.
struct QueueRequest {
  /// Overrides the schedule's own.
  std::optional<unsigned> size;
  /// How often the queues together may overflow, where the size is not given.
  double failure = 0x1p-32;
  double timeoutSeconds = 60;
};

/// A queue at one exponent length.
struct QueuePlan {
  ir::Queue queue;
  unsigned k = 0;
  unsigned size = 0;
  /// Absent if the size is given, and the chain is unknown for the reason in `obstacle`.
  std::optional<Occupancy> occupancy;
  std::string obstacle;

  /// Such as "'Q' has 20 slots, and overflows for a random exponent of 64 bits with ...".
  std::string describe() const;
};

/// Chooses the sizes of queues. It builds the automaton of each schedule once, for all lengths.
class QueueSizer {
public:
  /// It takes an automaton from `models` if a proof has left one there.
  explicit QueueSizer(const QueueRequest &request = {},
                      std::shared_ptr<verify::Models> models = std::make_shared<verify::Models>())
      : request_(request), models_(std::move(models)) {}

  /// Throws Error if no size can be found, or if one that is given needs `may fail`.
  QueuePlan plan(const ir::Schedule &schedule, ir::QueueId queue, unsigned k);
  /// Each queue's share of the request's `failure`, or 0 if the schedule may not fail.
  double failureOfEach(const ir::Schedule &schedule) const;
  /// The size that this needs, whatever size is given. Throws GaveUp.
  unsigned needed(const ir::Schedule &schedule, ir::QueueId queue, unsigned k);

  const QueueRequest &request() const { return request_; }
  bool hasMetAQueue() const { return !known_.empty(); }

private:
  struct Known {
    std::vector<TrafficModel> models;
    std::string obstacle;
    std::map<std::pair<ir::QueueId, unsigned>, QueuePlan> plans;
  };

  Traffic trafficOf(const ir::Schedule &schedule, ir::QueueId queue, unsigned k);

  QueueRequest request_;
  std::shared_ptr<verify::Models> models_;
  /// By the schedule's text, since its address may be another's later.
  std::map<std::string, Known> known_;
};

/// Such as `1.9e-10 (2^-32.3)`.
std::string describeProbability(double probability);

} // namespace atomc::analysis
