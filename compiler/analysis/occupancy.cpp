#include "analysis/occupancy.h"

#include "analysis/distribution.h"
#include "ir/queues.h"

#include <cmath>
#include <tuple>

namespace atomc::analysis {
namespace {

/// Dropping the tails below this loses less than `leastReported` in all.
constexpr double negligibleMass = 1e-62;
constexpr double leastReported = 1e-50;

class OccupancyWalk {
public:
  OccupancyWalk(const ir::Queue &queue, unsigned size)
      : pace_(queue, size), size_(size), padded_(queue.padded) {}

  Occupancy follow(const Traffic &traffic, const Deadline &deadline) {
    // By place, and by the number of times that `pop` has run.
    std::map<std::pair<unsigned, std::int64_t>, Distribution> current{
        {{0, 0}, Distribution::zero()}};
    for (const unsigned layer : traffic.layers) {
      deadline.enforce();
      for (auto &[key, lengths] : std::exchange(current, {})) {
        lengths.trim(negligibleMass);
        const double mass = lengths.total();
        const Traffic::Place &ways = traffic.distinctLayers[layer][key.first];
        for (auto way = ways.begin(); way != ways.end();) {
          const auto end = std::find_if(way, ways.end(), [&](const Traffic::Way &other) {
            return other.steps != way->steps;
          });
          Run run{lengths, key.second, mass};
          for (auto alike = way; alike != end; ++alike)
            run.probability += alike->probability;
          for (const QueueStep step : traffic.steps[way->steps])
            perform(step, run);
          for (; way != end; ++way)
            current[{way->to, run.turn}].add(run.lengths, way->probability);
        }
      }
    }
    return finish();
  }

private:
  /// The runs that take some ways from one place.
  struct Run {
    Distribution lengths;
    std::int64_t turn;
    /// The total of `lengths`, and the probability of the ways, which it leaves out.
    double mass;
    double probability = 0;
  };

  void perform(QueueStep step, Run &run) {
    switch (step) {
    case QueueStep::Open:
      run.turn = 0;
      return;
    case QueueStep::Push:
      return push(run);
    case QueueStep::Pop:
      if (pace_.multiplies(run.turn++))
        pop(run);
      return;
    case QueueStep::Drain:
      drained_.add(run.lengths, run.probability);
      run.lengths = Distribution::zero(run.mass);
      return;
    }
  }

  void push(Run &run) {
    Distribution &lengths = run.lengths;
    found_.pushes += run.probability * run.mass;
    found_.canOverflow |= lengths.most == size_;
    lengths.most = std::min<unsigned long>(lengths.most + 1, size_);
    if (++lengths.first + lengths.masses.size() <= size_ + 1 || lengths.masses.empty())
      return;
    found_.overflowProbability += run.probability * lengths.masses.back();
    run.mass -= lengths.masses.back();
    lengths.masses.pop_back();
  }

  void pop(Run &run) {
    Distribution &lengths = run.lengths;
    found_.multiplications += run.probability * run.mass;
    lengths.most -= lengths.most > 0;
    if (lengths.first > 0) {
      --lengths.first;
    } else if (!lengths.masses.empty()) {
      found_.dummies += run.probability * lengths.masses[0];
      if (lengths.masses.size() > 1) {
        lengths.masses[1] += lengths.masses[0];
        lengths.masses.erase(lengths.masses.begin());
      }
    }
  }

  Occupancy finish() {
    if (found_.canOverflow)
      found_.overflowProbability = std::clamp(found_.overflowProbability, leastReported, 1.0);
    const double drains = drained_.total();
    found_.mostAtDrain = drained_.most;
    std::tie(found_.meanAtDrain, found_.entropyAtDrain) = drained_.meanAndEntropy();
    // The entropy of all the lengths is at most their number times that of one picked at random.
    found_.entropyAtDrain *= std::max(drains, 1.0);
    const double padding = padded_ ? size_ - found_.meanAtDrain : 0;
    found_.multiplications += drains * (found_.meanAtDrain + padding);
    found_.dummies += drains * padding;
    return found_;
  }

  ir::Pace pace_;
  unsigned size_;
  bool padded_;
  Distribution drained_;
  Occupancy found_;
};

} // namespace

Occupancy followOccupancy(const Traffic &traffic, const ir::Queue &queue, unsigned size,
                          const Deadline &deadline) {
  return OccupancyWalk(queue, size).follow(traffic, deadline);
}

unsigned sizeNeeded(const Traffic &traffic, const ir::Queue &queue, double probability,
                    const Deadline &deadline) {
  // The tail of a random walk is nearly Gaussian, so this is nearly linear in the size.
  const auto depth = [](double chance) { return std::sqrt(-std::log(chance)); };
  struct Point {
    unsigned size;
    double chance;
  };
  Point tooSmall{0, 1};
  Point enough{std::max(traffic.mostPushes, 1U), 0};
  while (enough.size - tooSmall.size > 1) {
    unsigned size = std::min(2 * tooSmall.size + 16, (tooSmall.size + enough.size) / 2);
    if (enough.chance > leastReported && tooSmall.chance < 0.5) {
      const double share = (depth(probability) - depth(tooSmall.chance)) /
                           (depth(enough.chance) - depth(tooSmall.chance));
      size = std::clamp(tooSmall.size + unsigned(std::ceil(share * (enough.size - tooSmall.size))),
                        tooSmall.size + 1, enough.size - 1);
    }
    const double chance = followOccupancy(traffic, queue, size, deadline).overflowProbability;
    (chance == 0 || chance < probability ? enough : tooSmall) = {size, chance};
  }
  return enough.size;
}

} // namespace atomc::analysis
