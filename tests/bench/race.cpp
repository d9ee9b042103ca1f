#include "tests/bench/race.h"

#include <algorithm>

namespace atomc::bench {

double now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Race::Race(const std::vector<Contender> &contenders,
           const std::function<void(const Contender &)> &check, unsigned calls, clockid_t clock,
           double seconds)
    : samples(contenders.size()) {
  const double end = now(CLOCK_MONOTONIC) + seconds;
  while (samples[0].size() < 5 || now(CLOCK_MONOTONIC) < end)
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double start = now(clock);
      for (unsigned call = 0; call < calls; ++call)
        contenders[i].exponentiate();
      samples[i].push_back((now(clock) - start) / calls);
      check(contenders[i]);
    }
}

double Race::bestMicroseconds(std::size_t i) const {
  return 1e6 * std::ranges::min(samples[i]);
}

double Race::medianRatio(std::size_t i, std::size_t j) const {
  std::vector<double> ratios;
  ratios.reserve(samples[i].size());
  for (std::size_t round = 0; round < samples[i].size(); ++round)
    ratios.push_back(samples[i][round] / samples[j][round]);
  return median(ratios);
}

} // namespace atomc::bench
