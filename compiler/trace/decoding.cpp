#include "trace/decoding.h"

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace atomc::trace {
namespace {

constexpr unsigned nibbleBits = KeyGuess::nibbleBits, nibbleValues = 1U << nibbleBits;
using NibbleScores = std::array<double, nibbleValues>;

/// Each of the bits gets its share of a weight, with the others as noise.
void spreadWeight(Odds &odds, const Clue<KeyGuess> &clue) {
  const Detector &detector = *clue.detector;
  const unsigned count = clue.guess->second;
  const double each = count == 1 ? clue.evidence(1) - clue.evidence(0)
                                 : (clue.estimate - detector.mean) /
                                       (detector.error + detector.variance * (count - 1) / count);
  for (unsigned bit = 0; bit < count; ++bit)
    odds[clue.guess->first + bit] += each;
}

class Beam {
public:
  Beam(Trellis &trellis, const Odds &odds)
      : trellis_(trellis), odds_(odds),
        paths_{{&trellis.start(), nullptr, std::vector<std::optional<bool>>(odds.size())}} {}

  bool any(Trellis::State::Kind kind) const {
    return std::ranges::any_of(paths_, [&](const Path &path) { return path.state->kind == kind; });
  }

  /// Takes each path that is at a state of this kind one edge further.
  void extend(Trellis::State::Kind kind, const std::vector<Clue<ChoiceGuess>> &clues) {
    const bool round = kind == Trellis::State::Kind::Round;
    // The clues of one guess are neighbours, and their sum is worked out once for each value.
    std::vector<std::pair<llvm::ArrayRef<Clue<ChoiceGuess>>, llvm::SmallDenseMap<int, double>>>
        guesses;
    for (llvm::ArrayRef rest(clues); !rest.empty();
         rest = rest.drop_front(guesses.back().first.size()))
      guesses.emplace_back().first =
          rest.take_while([&](const auto &clue) { return clue.guess == rest.front().guess; });
    const auto support = [&](const Path &path, const Trellis::Edge &edge) {
      double sum = 0;
      for (auto &[own, known] : guesses) {
        const ChoiceGuess &guess = *own.front().guess;
        if (!round && !edge.choices.find(guess.slot))
          continue;
        const int value = guess.of(edge.choices, path.round ? path.round->choices : none_);
        const auto [entry, isNew] = known.try_emplace(value);
        for (std::size_t i = 0; isNew && i < own.size(); ++i)
          entry->second += own[i].evidence(value);
        sum += entry->second;
      }
      return sum;
    };
    std::vector<Step> steps;
    for (const Path &path : paths_) {
      if (path.state->kind != kind) {
        steps.push_back({&path, nullptr, path.score});
        continue;
      }
      for (const Trellis::Edge &edge : trellis_.edgesOf(*path.state))
        if (const std::optional<double> prior = priorOf(path, edge))
          steps.push_back({&path, &edge, path.score + *prior + support(path, edge)});
    }
    keepBest(steps, round);
  }

  mpz_class best() const {
    Odds settled = odds_;
    for (std::size_t bit = 0; bit < settled.size(); ++bit)
      if (const std::optional<bool> value = paths_.front().bits[bit])
        settled[bit] = *value ? 1 : -1;
    return likeliest(settled);
  }

private:
  struct Path {
    Trellis::State *state;
    /// The last that it took.
    const Trellis::Edge *round;
    std::vector<std::optional<bool>> bits;
    double score = 0;
  };
  struct Step {
    const Path *path;
    const Trellis::Edge *edge;
    double score;
  };

  /// Nothing if the edge reads another value of a bit than the path has. A bit of which nothing is
  /// known adds 0, so paths that have read more bits are at no disadvantage.
  std::optional<double> priorOf(const Path &path, const Trellis::Edge &edge) const {
    double sum = 0;
    for (auto read = edge.bits.begin(); read != edge.bits.end(); ++read) {
      const auto [index, value] = *read;
      if (path.bits[index] == !value)
        return std::nullopt;
      if (path.bits[index] || std::find(edge.bits.begin(), read, *read) != read)
        continue;
      const double against = value ? -odds_[index] : odds_[index];
      sum -= std::max(against, 0.0) + std::log((1 + std::exp(-std::abs(against))) / 2);
    }
    return sum;
  }

  void keepBest(std::vector<Step> &steps, bool round) {
    constexpr std::size_t width = 64;
    constexpr double hopeless = 80;
    if (steps.empty())
      throw GaveUp("no run of the schedule fits the trace");
    std::ranges::sort(steps, std::greater(), &Step::score);
    std::set<std::pair<const void *, const void *>> futures;
    std::vector<Path> kept;
    for (const auto &[from, edge, score] : steps) {
      if (kept.size() == width || score < steps.front().score - hopeless)
        break;
      const Trellis::Edge *last = edge && round ? edge : from->round;
      if (!futures.emplace(edge ? static_cast<const void *>(edge) : from, last).second)
        continue;
      Path &path =
          kept.emplace_back(Path{edge ? edge->next : from->state, last, from->bits, score});
      if (edge)
        for (const auto &[index, value] : edge->bits)
          path.bits[index] = value;
    }
    paths_ = std::move(kept);
  }

  Trellis &trellis_;
  const Odds &odds_;
  const Choices none_{};
  /// The best first.
  std::vector<Path> paths_;
};

} // namespace

Odds weighBits(Odds odds, const std::vector<Clue<KeyGuess>> &clues) {
  const std::size_t bits = odds.size();
  const std::size_t nibbles = (bits + nibbleBits - 1) / nibbleBits;
  odds.resize(nibbles * nibbleBits);
  // The nibbles form a chain, linked by the changes from one's top bit to the next one's lowest.
  std::vector<NibbleScores> own(nibbles);
  std::vector<double> links(nibbles);
  std::vector<const Clue<KeyGuess> *> crossings;
  int littleEndian = 0;
  for (const Clue<KeyGuess> &clue : clues) {
    const auto [kind, first, second] = *clue.guess;
    if (kind == KeyGuess::Kind::Weight) {
      spreadWeight(odds, clue);
    } else if (kind == KeyGuess::Kind::Change && second % nibbleBits == 0) {
      crossings.push_back(&clue);
      littleEndian += second % 8 != 0 ? 0 : second < first ? 1 : -1;
    } else {
      const unsigned base = first / nibbleBits * nibbleBits;
      for (unsigned value = 0; value < nibbleValues; ++value)
        own[first / nibbleBits][value] += clue.evidence(clue.guess->of(mpz_class(value) << base));
    }
  }
  const auto nibbleAt = [&](std::size_t place) {
    return littleEndian > 0 ? (nibbles - 1 - place) ^ 1 : place;
  };
  for (const Clue<KeyGuess> *clue : crossings)
    if (const std::size_t place = nibbleAt(clue->guess->second / nibbleBits);
        place > 0 && nibbleAt(place - 1) == clue->guess->first / nibbleBits)
      links[place] += clue->evidence(1) - clue->evidence(0);
  for (std::size_t bit = 0; bit < odds.size(); ++bit)
    for (unsigned value = 0; value < nibbleValues; ++value)
      own[bit / nibbleBits][value] += value >> bit % nibbleBits & 1 ? odds[bit] : 0;

  // The best score of all before a place, and of all after it, for each value there.
  constexpr double lowest = -std::numeric_limits<double>::infinity();
  std::vector<NibbleScores> before(nibbles);
  std::vector<NibbleScores> after(nibbles);
  const auto link = [&](std::size_t place, unsigned low, unsigned high) {
    return low >> (nibbleBits - 1) != (high & 1) ? links[place] : 0;
  };
  for (std::size_t up = 1; up < nibbles; ++up) {
    const std::size_t down = nibbles - up;
    before[up].fill(lowest);
    after[down - 1].fill(lowest);
    for (unsigned low = 0; low < nibbleValues; ++low)
      for (unsigned high = 0; high < nibbleValues; ++high) {
        before[up][high] =
            std::max(before[up][high],
                     before[up - 1][low] + own[nibbleAt(up - 1)][low] + link(up, low, high));
        after[down - 1][low] =
            std::max(after[down - 1][low],
                     after[down][high] + own[nibbleAt(down)][high] + link(down, low, high));
      }
  }
  for (std::size_t place = 0; place < nibbles; ++place)
    for (unsigned bit = 0; bit < nibbleBits; ++bit) {
      std::array best{lowest, lowest};
      for (unsigned value = 0; value < nibbleValues; ++value)
        best[value >> bit & 1] =
            std::max(best[value >> bit & 1],
                     before[place][value] + own[nibbleAt(place)][value] + after[place][value]);
      odds[nibbleAt(place) * nibbleBits + bit] = best[1] - best[0];
    }
  odds.resize(bits);
  return odds;
}

mpz_class decodeRun(Trellis &trellis, const Odds &odds,
                    const std::vector<Clue<ChoiceGuess>> &outside,
                    const std::vector<std::vector<Clue<ChoiceGuess>>> &rounds) {
  using enum Trellis::State::Kind;
  // A guess that breaks `requires`, or a wide draw's stand-in, may never end.
  const std::size_t mostSteps = 4096 + 64 * (rounds.size() + odds.size());
  const std::vector<Clue<ChoiceGuess>> none;
  Beam beam(trellis, odds);
  std::size_t round = 0;
  for (std::size_t step = 0; step < mostSteps; ++step) {
    if (beam.any(Outside))
      beam.extend(Outside, outside);
    else if (beam.any(Trellis::State::Kind::Round))
      beam.extend(Trellis::State::Kind::Round, round < rounds.size() ? rounds[round++] : none);
    else
      break;
  }
  return beam.best();
}

mpz_class likeliest(const Odds &odds) {
  mpz_class number;
  for (std::size_t bit = 0; bit < odds.size(); ++bit)
    if (odds[bit] > 0)
      mpz_setbit(number.get_mpz_t(), bit);
  return number;
}

} // namespace atomc::trace
