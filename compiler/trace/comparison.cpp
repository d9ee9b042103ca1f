#include "trace/comparison.h"

#include <algorithm>
#include <cmath>

namespace atomc::trace {
namespace {

/// A round's samples, and where the positions lie among them.
struct AlignedRound {
  std::span<const float> samples;
  std::span<const std::uint32_t> offsets;
};

using Rounds = std::vector<AlignedRound>;

Group describe(const Rounds &rounds) {
  if (rounds.empty())
    return {};
  const auto [shortest, longest] = std::ranges::minmax(
      rounds, {}, [](const AlignedRound &round) { return round.samples.size(); });
  return {rounds.size(), shortest.samples.size(), longest.samples.size()};
}

bool lengthsFollowRoundNumber(const std::vector<Trace> &traces) {
  std::vector<const Round *> firstSeen;
  bool bitsDiffer = false;
  for (const Trace &trace : traces) {
    for (std::size_t i = 0; i < trace.rounds.size(); ++i) {
      const Round &round = trace.rounds[i];
      if (i == firstSeen.size())
        firstSeen.push_back(&round);
      if (round.stretch.size() != firstSeen[i]->stretch.size())
        return false;
      bitsDiffer |= round.label.value != firstSeen[i]->label.value;
    }
  }
  return bitsDiffer;
}

Lengths classifyLengths(const Group &zeros, const Group &ones, const std::vector<Trace> &traces) {
  if (zeros.rounds && ones.rounds &&
      (zeros.longest < ones.shortest || ones.longest < zeros.shortest))
    return Lengths::TellBit;
  if (zeros.shortest == zeros.longest && ones.shortest == ones.longest)
    return Lengths::Same;
  return lengthsFollowRoundNumber(traces) ? Lengths::ByRoundNumber : Lengths::Varying;
}

Point comparePosition(const std::array<Rounds, 2> &groups, std::size_t position) {
  std::array<std::vector<float>, 2> values;
  for (unsigned label = 0; label < 2; ++label) {
    values[label].reserve(groups[label].size());
    for (const AlignedRound &round : groups[label])
      values[label].push_back(round.samples[round.offsets[position]]);
    std::ranges::sort(values[label]);
  }
  return {{meanOf(values[0]), meanOf(values[1])},
          welch(values[0], values[1]),
          mannWhitney(values[0], values[1])};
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

Comparison compare(const Recording &recording, double alpha) {
  std::array<Rounds, 2> groups;
  for (const Trace &trace : recording.traces)
    for (const Round &round : trace.rounds)
      if (round.label.value != Label::none)
        groups[round.label.value].push_back(
            {trace.samplesOf(round.stretch), recording.alignment.offsets[round.path]});

  Comparison comparison{.groups = {describe(groups[0]), describe(groups[1])}};
  comparison.lengths =
      classifyLengths(comparison.groups[0], comparison.groups[1], recording.traces);
  const std::size_t length = recording.alignment.positions();
  if (groups[0].size() < 2 || groups[1].size() < 2 || length == 0)
    return comparison;
  for (std::size_t position = 0; position < length; ++position)
    comparison.points.push_back(comparePosition(groups, position));
  comparison.threshold = alpha / static_cast<double>(length);
  for (const Part &part : recording.alignment.parts)
    addPart(comparison, part);
  return comparison;
}

} // namespace atomc::trace
