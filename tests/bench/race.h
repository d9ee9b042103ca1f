#pragma once

#include "tests/bench/problem.h"

#include <ctime>

namespace atomc::bench {

/// In seconds.
double now(clockid_t clock);
double median(std::vector<double> values);

/// The contenders take short turns, so that a change in the machine's speed meets them all.
class Race {
public:
  /// A turn is so many calls, and then `check`.
  Race(const std::vector<Contender> &contenders,
       const std::function<void(const Contender &)> &check, unsigned calls, clockid_t clock,
       double seconds);

  double bestMicroseconds(std::size_t i) const;
  double bestRatio(std::size_t i, std::size_t j) const {
    return bestMicroseconds(i) / bestMicroseconds(j);
  }
  /// The median over the rounds of one's time divided by the other's.
  double medianRatio(std::size_t i, std::size_t j) const;

private:
  std::vector<std::vector<double>> samples;
};

} // namespace atomc::bench
