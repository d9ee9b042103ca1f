#include "trace/comparison.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace atomc::trace {
namespace {

Lengths classifyLengths(const Group &zeros, const Group &ones, bool followRoundNumber) {
  if (zeros.rounds && ones.rounds &&
      (zeros.longest < ones.shortest || ones.longest < zeros.shortest))
    return Lengths::TellBit;
  if (zeros.shortest == zeros.longest && ones.shortest == ones.longest)
    return Lengths::Same;
  return followRoundNumber ? Lengths::ByRoundNumber : Lengths::Varying;
}

void addPart(Comparison &comparison, const Part &part) {
  const std::vector<Point> &points = comparison.points;
  auto finding = std::ranges::find(comparison.findings, part.function, &Finding::function);
  if (finding == comparison.findings.end())
    finding = comparison.findings.insert(finding,
                                         {.function = part.function, .peak = part.stretch.begin});
  for (std::size_t i = part.stretch.begin; i < part.stretch.end; ++i) {
    ++finding->samples;
    finding->byWelch += points[i].welch.p < comparison.threshold ? 1 : 0;
    finding->byMannWhitney += points[i].mannWhitney.p < comparison.threshold ? 1 : 0;
    if (std::abs(points[i].welch.statistic) > std::abs(points[finding->peak].welch.statistic))
      finding->peak = i;
  }
}

} // namespace

void Comparer::noteLength(std::size_t number, const Round &round) {
  const std::size_t length = round.stretch.size();
  if (number == firstSeen_.size())
    firstSeen_.push_back(round);
  lengthsDiffer_ |= length != firstSeen_[number].stretch.size();
  bitsDiffer_ |= round.label.value != firstSeen_[number].label.value;
  if (round.label.value == Label::none)
    return;
  Group &group = groups_[round.label.value];
  group.shortest = group.rounds++ ? std::min(group.shortest, length) : length;
  group.longest = std::max(group.longest, length);
}

void Comparer::add(const Trace &trace, Alignment::Addresses addresses) {
  // Ranks mean little in a small batch.
  constexpr std::size_t leastBatchRounds = 16;
  for (std::size_t number = 0; number < trace.rounds.size(); ++number) {
    const Round &round = trace.rounds[number];
    noteLength(number, round);
    if (round.label.value == Label::none)
      continue;
    if (sums_.empty()) {
      alignment_.learn(addresses, {&round.stretch, 1});
      sums_.resize(alignment_.size());
    }
    place(alignment_.match(addresses, {&round.stretch, 1}), trace.samples,
          batch_[round.label.value].emplace_back(sums_.size()));
    if (const std::size_t rounds = batch_[0].size() + batch_[1].size();
        rounds >= leastBatchRounds && rounds * sums_.size() >= batchSamples_)
      closeBatch();
  }
}

void Comparer::closeBatch() {
  std::array<std::vector<float>, 2> values;
  for (std::size_t position = 0; position < sums_.size(); ++position) {
    if (!alignment_.shared()[position])
      continue;
    for (unsigned label = 0; label < 2; ++label) {
      values[label].clear();
      for (const std::vector<float> &round : batch_[label])
        values[label].push_back(round[position]);
      std::ranges::sort(values[label]);
      sums_[position].moments[label].merge(Moments::of(values[label]));
    }
    sums_[position].ranks.add(values[0], values[1]);
  }
  batch_ = {};
}

Comparison Comparer::finish(double alpha,
                            const std::function<std::string(const Site &)> &functionOf) {
  closeBatch();
  Comparison comparison{groups_,
                        classifyLengths(groups_[0], groups_[1], bitsDiffer_ && !lengthsDiffer_)};
  const bool comparable = groups_[0].rounds >= 2 && groups_[1].rounds >= 2;
  // The caller of the last position, or nothing if that was the driver's own.
  std::optional<std::uint32_t> call;
  std::size_t count = 0;
  for (std::size_t position = 0; position < sums_.size(); ++position) {
    if (!alignment_.shared()[position])
      continue;
    const Site &site = alignment_.sites()[position];
    const auto own = site.address == site.caller ? std::nullopt : std::optional(site.caller);
    if (std::exchange(call, own) != own || count == 0)
      comparison.parts.push_back({functionOf(site), {count, count}});
    comparison.parts.back().stretch.end = ++count;
    if (const auto &[moments, ranks] = sums_[position]; comparable)
      comparison.points.push_back(
          {{moments[0].mean, moments[1].mean}, welch(moments[0], moments[1]), ranks.result()});
  }
  if (comparison.points.empty())
    return comparison;
  comparison.threshold = alpha / static_cast<double>(count);
  for (const Part &part : comparison.parts)
    addPart(comparison, part);
  return comparison;
}

} // namespace atomc::trace
