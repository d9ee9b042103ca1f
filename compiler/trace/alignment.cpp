#include "trace/alignment.h"

#include <utility>

namespace atomc::trace {

template <class Action>
void Alignment::forEachPiece(Addresses addresses, std::span<const Stretch> stretches,
                             const Action &action) {
  for (auto &entry : visits_)
    entry.second.next = 0;
  const auto isCalled = [&](std::size_t sample) { return !driver_[addresses[sample] / 2]; };
  for (const Stretch &stretch : stretches)
    for (Stretch piece{stretch.begin, stretch.begin}; piece.end < stretch.end;) {
      piece = {piece.end, piece.end + 1};
      if (isCalled(piece.begin))
        while (piece.end < stretch.end && isCalled(piece.end))
          ++piece.end;
      Visits &visits = visits_[addresses[piece.begin]];
      action(piece, visits.places, visits.next++);
    }
}

void Alignment::learn(Addresses addresses, std::span<const Stretch> stretches) {
  forEachPiece(addresses, stretches, [&](Stretch piece, auto &places, std::size_t nth) {
    if (nth < places.size())
      return;
    places.push_back(
        {static_cast<std::uint32_t>(size()), static_cast<std::uint32_t>(piece.size())});
    const bool called = piece.begin > 0 && !driver_[addresses[piece.begin] / 2];
    for (std::size_t sample = piece.begin; sample < piece.end; ++sample)
      sites_.push_back({addresses[sample], addresses[piece.begin - (called ? 1 : 0)]});
  });
  shared_.resize(size(), true);
}

std::vector<Alignment::Match> Alignment::match(Addresses addresses,
                                               std::span<const Stretch> stretches) {
  std::vector<Match> matches;
  forEachPiece(addresses, stretches, [&](Stretch piece, const auto &places, std::size_t nth) {
    if (nth >= places.size())
      return;
    const Match match{places[nth].position, piece.begin,
                      std::min<std::size_t>(places[nth].count, piece.size())};
    if (Match *last = matches.empty() ? nullptr : &matches.back();
        last && last->position + last->count == match.position &&
        last->sample + last->count == match.sample)
      last->count += match.count;
    else
      matches.push_back(match);
  });
  std::ranges::sort(matches, {}, &Match::position);
  std::size_t next = 0;
  const auto miss = [&](std::size_t end) {
    for (; next < end; ++next)
      shared_[next] = false;
  };
  for (const Match &match : matches) {
    miss(match.position);
    next += match.count;
  }
  miss(size());
  return matches;
}

} // namespace atomc::trace
