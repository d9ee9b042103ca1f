#include "trace/fixed_random.h"

#include "trace/statistics.h"

#include <algorithm>
#include <cmath>

namespace atomc::trace {
namespace {

/// The |t| whose p is this, if both groups vary alike.
double criticalT(double p, const std::array<double, 2> &counts) {
  const Moments first{counts[0], 0, counts[0] - 1};
  Moments second{counts[1], 0, counts[1] - 1};
  double low = 0;
  double high = 1e9;
  for (unsigned step = 0; step < 48; ++step) {
    second.mean = (low + high) / 2;
    (welch(first, second).p < p ? high : low) = second.mean;
  }
  return welchT(first, second);
}

/// A mask has two levels far apart. Where one is the commoner, a small group may by chance have
/// only that, and Welch's test then trusts the group's small variance. The spread of both groups
/// together is not misled so.
bool differsBySpreadOfBoth(const std::array<Moments, 2> &groups) {
  constexpr double leastT = 3.5;
  const auto &[first, second] = groups;
  const double variance = (first.squares + second.squares) / (first.count + second.count - 2);
  return std::abs(first.mean - second.mean) >=
         leastT * std::sqrt(variance * (1 / first.count + 1 / second.count));
}

} // namespace

FixedRandomTest::FixedRandomTest(const Device &device, const Capture &first, double noise)
    : noise_(noise), alignment_(device.driver), reference_(first.levels) {
  const Stretch whole{0, first.size()};
  alignment_.learn(first.addresses, {&whole, 1});
  for (auto &groups : sums_)
    groups.fill({std::vector<float>(first.size()), std::vector<float>(first.size())});
}

void FixedRandomTest::add(const Capture &capture, bool fixed, Chance &chance) {
  const Stretch whole{0, capture.size()};
  const std::vector<Alignment::Match> matches = alignment_.match(capture.addresses, {&whole, 1});
  ++counts_[fixed];
  for (const Model model : models) {
    const std::vector<float> samples = chance.noisy(capture.levels[model], noise_);
    for (const auto &[position, sample, count] : matches) {
      const float *from = &samples[sample];
      const std::uint8_t *reference = &reference_[model][position];
      float *plain = &sums_[model][fixed].plain[position];
      float *squares = &sums_[model][fixed].squares[position];
      for (std::size_t i = 0; i < count; ++i) {
        const float value = from[i] - static_cast<float>(reference[i]);
        plain[i] += value;
        squares[i] += value * value;
      }
    }
  }
}

TTest FixedRandomTest::result(Model model, double alpha) const {
  const std::vector<bool> &shared = alignment_.shared();
  TTest test{.positions = static_cast<std::size_t>(std::ranges::count(shared, true))};
  const double least = alpha / static_cast<double>(test.positions);
  test.threshold = criticalT(least, counts_);
  test.peaks.resize(std::min(TTest::plotted, test.positions));
  std::map<Site, double> sites;
  for (std::size_t position = 0, seen = 0; position < shared.size(); ++position) {
    if (!shared[position])
      continue;
    std::array<Moments, 2> groups;
    for (unsigned group = 0; group < 2; ++group) {
      const Sums &sums = sums_[model][group];
      const double mean = sums.plain[position] / counts_[group];
      groups[group] = {counts_[group], mean,
                       std::max(0.0, sums.squares[position] - mean * sums.plain[position])};
    }
    const double t = std::abs(welchT(groups[0], groups[1]));
    if (t >= test.threshold && !differsBySpreadOfBoth(groups)) {
      ++seen;
      continue;
    }
    double &peak = test.peaks[seen++ * test.peaks.size() / test.positions];
    peak = std::max(peak, t);
    test.largest = std::max(test.largest, t);
    // Groups that vary alike have the most degrees of freedom, so a smaller t cannot count.
    if (t < test.threshold || welch(groups[0], groups[1]).p >= least)
      continue;
    ++test.differing;
    double &strength = sites[alignment_.sites()[position]];
    strength = std::max(strength, t);
  }
  for (const auto &[site, strength] : sites)
    test.leaks.push_back({site, strength, "whether the secret is the fixed one"});
  return test;
}

} // namespace atomc::trace
