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

FixedRandomTest::FixedRandomTest(const Device &device, const Capture &first, const Apart &apart)
    : alignment_(device.driver), apart_(apart) {
  const Stretch whole{0, first.size()};
  alignment_.learn(first.addresses, {&whole, 1});
  for (auto &group : sums_)
    for (const Model model : models)
      group[model].resize(first.size() + apart[model].size());
}

void FixedRandomTest::add(const Capture &capture, bool fixed) {
  const Stretch whole{0, capture.size()};
  const std::vector<Alignment::Match> matches = alignment_.match(capture.addresses, {&whole, 1});
  ++counts_[fixed];
  for (const Model model : models)
    for (const auto &[position, sample, count] : matches) {
      const std::uint8_t *levels = &capture.levels[model][sample];
      lockstep::LevelSum *sums = &sums_[fixed][model][position];
      for (std::size_t i = 0; i < count; ++i)
        sums[i].add(levels[i], std::uint64_t{levels[i]} * levels[i]);
    }
}

ByModel<std::vector<lockstep::LevelSum>> &FixedRandomTest::sumsToAddTo(bool fixed,
                                                                       std::size_t traces) {
  counts_[fixed] += static_cast<double>(traces);
  return sums_[fixed];
}

TTest FixedRandomTest::result(Model model, double noise, double alpha, Chance &chance) const {
  const std::vector<bool> &shared = alignment_.shared();
  TTest test{.positions = static_cast<std::size_t>(std::ranges::count(shared, true))};
  const double least = alpha / static_cast<double>(test.positions);
  test.threshold = criticalT(least, counts_);
  // Its |t|, or 0 if that misleads; and whether the groups differ.
  const auto compareAt = [&](std::size_t entry) -> std::pair<double, bool> {
    std::array<Moments, 2> groups;
    for (unsigned group = 0; group < 2; ++group) {
      const lockstep::LevelSum sum = sums_[group][model][entry];
      const auto plain = static_cast<double>(sum.plain());
      const double mean = plain / counts_[group];
      const double squares = std::max(0.0, static_cast<double>(sum.squares()) - mean * plain);
      groups[group] = Moments{counts_[group], mean, squares}.withNoise(noise, chance);
    }
    const double t = std::abs(welchT(groups[0], groups[1]));
    // Groups that vary alike have the most degrees of freedom, so a smaller t cannot count.
    if (t < test.threshold)
      return {t, false};
    if (!differsBySpreadOfBoth(groups))
      return {0, false};
    return {t, welch(groups[0], groups[1]).p < least};
  };

  test.peaks.resize(std::min(TTest::plotted, test.positions));
  std::map<Site, double> sites;
  for (std::size_t position = 0, seen = 0; position < shared.size(); ++position) {
    if (!shared[position])
      continue;
    const auto [t, differs] = compareAt(position);
    double &peak = test.peaks[seen++ * test.peaks.size() / test.positions];
    peak = std::max(peak, t);
    test.largest = std::max(test.largest, t);
    if (!differs)
      continue;
    ++test.differing;
    double &strength = sites[alignment_.sites()[position]];
    strength = std::max(strength, t);
  }
  for (const auto &[site, strength] : sites)
    test.leaks.push_back({site, strength, "whether the secret is the fixed one"});

  std::map<std::pair<Site, unsigned>, double> inevitable;
  std::size_t entry = shared.size();
  for (const auto &[position, reason] : apart_[model])
    if (const auto [t, differs] = compareAt(entry++); differs) {
      ++test.inevitable[static_cast<unsigned>(reason)];
      double &strength = inevitable[{alignment_.sites()[position], static_cast<unsigned>(reason)}];
      strength = std::max(strength, t);
    }
  for (const auto &[place, strength] : inevitable)
    test.inevitableLeaks.push_back({place.first, strength, inevitableNames[place.second]});
  return test;
}

} // namespace atomc::trace
