#include "trace/digit_loop.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace atomc::trace {
namespace {

constexpr unsigned widestDigit = 8, leastLoopRounds = 4;

Transition transitionOf(const Digit &digit, const mpz_class &secret, unsigned shift = 0) {
  Transition transition;
  std::uint32_t value = 0;
  for (const auto &[index, place] : digit) {
    const bool one = mpz_tstbit(secret.get_mpz_t(), index) != 0;
    transition.bits.emplace_back(index + shift, one);
    value |= (one ? 1U : 0U) << place;
  }
  transition.choices.emplace_back(Slot{.kind = Slot::Kind::Index}, value);
  return transition;
}

/// A chain of states, with an edge for each value of each digit.
class DigitTrellis final : public Trellis {
public:
  DigitTrellis(const DigitLoop &loop, const std::string &secret, unsigned bits, unsigned shift)
      : Trellis(bits), subject_((loop.width == 1 ? "a bit of " : "a digit of ") + secret),
        states_(loop.rounds.size() + 2, State{State::Kind::Round}) {
    states_.front().kind = State::Kind::Outside;
    states_.back().kind = State::Kind::End;
    for (std::size_t at = 0; at <= loop.rounds.size(); ++at) {
      const Digit &digit = at == 0 ? loop.first : loop.rounds[at - 1];
      for (unsigned value = 0; value < 1U << digit.size(); ++value) {
        mpz_class number;
        for (unsigned i = 0; i < digit.size(); ++i)
          number |= mpz_class(value >> i & 1) << digit[i].first;
        states_[at].edges.push_back({transitionOf(digit, number, shift), &states_[at + 1]});
      }
    }
  }

  State &start() override { return states_.front(); }
  const std::vector<Edge> &edgesOf(State &state) override { return state.edges; }
  std::string describe(const Slot & /*slot*/) const override { return subject_; }

private:
  std::string subject_;
  std::vector<State> states_;
};

/// From each visit to the next. The last is as long as the one before it.
std::vector<Stretch> roundsAt(Alignment::Addresses addresses, std::uint32_t head) {
  std::vector<Stretch> rounds;
  for (std::size_t sample = 0; sample < addresses.size(); ++sample) {
    if (addresses[sample] != head)
      continue;
    std::size_t end = addresses.size();
    if (!rounds.empty()) {
      rounds.back().end = sample;
      end = std::min(end, sample + rounds.back().size());
    }
    rounds.push_back({sample, end});
  }
  return rounds;
}

/// An instruction that may begin the rounds.
struct LoopHead {
  std::uint32_t address = 0;
  std::vector<Stretch> rounds;
  /// Each bit that was changed and made a difference, and the round in which that set in.
  std::vector<std::pair<unsigned, std::ptrdiff_t>> onsets;
};

/// For each number of visits, the first instruction that its function jumps back to steadily
/// through much of the call.
std::vector<LoopHead> findHeads(const machine::Image &image, Alignment::Addresses addresses,
                                unsigned bits) {
  const std::size_t mostVisits = bits + leastLoopRounds;
  llvm::DenseMap<std::uint32_t, std::vector<std::size_t>> visits;
  for (std::size_t sample = 0; sample < addresses.size(); ++sample)
    if (std::vector<std::size_t> &own = visits[addresses[sample]]; own.size() <= mostVisits)
      own.push_back(sample);
  // By the number of visits: the first of them, and the samples that rounds of the usual length
  // take.
  std::map<std::size_t, std::map<std::size_t, std::size_t>> spans;
  std::size_t widest = 0;
  for (auto &entry : visits) {
    std::vector<std::size_t> &gaps = entry.second;
    if (gaps.size() < leastLoopRounds || gaps.size() > mostVisits)
      continue;
    if (const std::uint32_t from = addresses[gaps.back() - 1];
        from < entry.first || image.entryBefore(from) != image.entryBefore(entry.first))
      continue;
    std::size_t &span = spans[gaps.size()][gaps.front()];
    std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
    std::sort(gaps.begin() + 1, gaps.end());
    span = gaps[gaps.size() / 2] * (gaps.size() - 1);
    widest = std::max(widest, span);
  }
  std::vector<LoopHead> heads;
  for (const auto &entry : spans) {
    const auto wide = std::ranges::find_if(
        entry.second, [&](const auto &span) { return 4 * span.second >= widest; });
    if (wide != entry.second.end())
      heads.push_back({addresses[wide->first], roundsAt(addresses, addresses[wide->first])});
  }
  return heads;
}

/// The round in which the weights first differ by far more than before. Loading and shifting the
/// changed bit moves a few by 1, and a mask or another operand moves them by much more.
std::optional<std::ptrdiff_t> onsetOf(const std::vector<std::uint8_t> &weights,
                                      const std::vector<std::uint8_t> &varied,
                                      const std::vector<Stretch> &rounds) {
  constexpr double slight = 16;
  std::optional<std::ptrdiff_t> onset;
  double most = slight;
  double steepest = 1;
  for (std::ptrdiff_t round = 0; round < std::ssize(rounds); ++round) {
    double difference = slight;
    for (std::size_t at = rounds[round].begin; at < rounds[round].end; ++at)
      difference += std::abs(weights[at] - (at < varied.size() ? varied[at] : 0));
    if (difference / most > steepest) {
      steepest = difference / most;
      onset = round;
    }
    most = std::max(most, difference);
  }
  return onset;
}

/// An order in which a loop may take the bits.
struct Layout {
  unsigned bits = 0;
  unsigned width = 1;
  bool littleEndian = false;
  bool downwards = false;
  /// The turn at which the first round begins.
  std::ptrdiff_t start = 0;
  /// How many onsets it explains.
  std::size_t votes = 0;

  /// How many bits come before this one. The function is its own inverse.
  unsigned turnOf(unsigned index) const {
    if (littleEndian)
      index = (bits - 1 - index) ^ 7;
    return downwards ? bits - 1 - index : index;
  }
};

/// Nothing unless a layout explains most of the onsets, and in several rounds.
std::optional<Layout> fitLayout(const LoopHead &head, unsigned bits) {
  Layout best;
  for (unsigned width = 1; width <= widestDigit; ++width)
    for (const bool littleEndian : {false, true})
      for (const bool downwards : {true, false}) {
        const Layout layout{bits, width, littleEndian, downwards};
        std::map<std::ptrdiff_t, std::vector<std::ptrdiff_t>> roundsByStart;
        // A digit that is taken before the loop sets in with the first round too.
        for (const auto &[bit, round] : head.onsets)
          for (std::ptrdiff_t place = round == 0 ? -std::ptrdiff_t{width} : 0; place < width;
               ++place)
            roundsByStart[layout.turnOf(bit) - round * width - place].push_back(round);
        for (const auto &[start, rounds] : roundsByStart)
          if (rounds.size() > best.votes &&
              std::set(rounds.begin(), rounds.end()).size() >= leastLoopRounds - 1)
            best = {bits, width, littleEndian, downwards, start, rounds.size()};
      }
  return best.votes > 0 && 3 * best.votes >= 2 * head.onsets.size() ? std::optional(best)
                                                                    : std::nullopt;
}

/// The first bits are changed one by one, since code may ignore some, as X25519 does.
DigitLoop loopOf(const LoopHead &head, const Layout &layout,
                 const std::vector<std::uint8_t> &weights, const Variation &vary) {
  constexpr unsigned checkedBits = 24;
  const auto matters = [&](const mpz_class &changed) {
    return onsetOf(weights, vary(changed), head.rounds).has_value();
  };
  const std::ptrdiff_t width = layout.width;
  std::vector<Digit> digits(head.rounds.size() + 1);
  mpz_class earlier;
  for (unsigned turn = 0, checked = 0; turn < layout.bits; ++turn) {
    const unsigned index = layout.turnOf(turn);
    const std::ptrdiff_t at = turn - layout.start + width;
    if (at < 0)
      mpz_setbit(earlier.get_mpz_t(), index);
    else if (at / width < std::ssize(digits) &&
             (++checked > checkedBits || matters(mpz_class(1) << index)))
      digits[at / width].emplace_back(index,
                                      layout.downwards ? width - 1 - at % width : at % width);
  }
  DigitLoop loop{.head = head.address,
                 .width = layout.width,
                 .first = digits.front(),
                 .complete = earlier == 0 || !matters(earlier)};
  const auto isEmpty = [](const Digit &digit) { return digit.empty(); };
  auto rounds = llvm::ArrayRef(digits).drop_front().drop_while(isEmpty);
  loop.skipped = head.rounds.size() - rounds.size();
  while (!rounds.empty() && rounds.back().empty())
    rounds = rounds.drop_back();
  loop.rounds = rounds;
  return loop;
}

} // namespace

Run DigitLoop::runOf(Alignment::Addresses addresses, const mpz_class &secret) const {
  const std::vector<Stretch> all = roundsAt(addresses, head);
  Run run;
  for (std::size_t round = 0; round < rounds.size() && skipped + round < all.size(); ++round) {
    run.rounds.push_back(all[skipped + round]);
    run.labels.rounds.push_back(transitionOf(rounds[round], secret));
  }
  return run;
}

std::unique_ptr<Trellis> DigitLoop::makeTrellis(const std::string &secret, unsigned bits,
                                                unsigned shift) const {
  return std::make_unique<DigitTrellis>(*this, secret, bits, shift);
}

std::optional<DigitLoop> findDigitLoop(const machine::Image &image, const Capture &capture,
                                       unsigned bits, const Variation &vary, Chance &chance) {
  constexpr unsigned mostChanged = 32;
  const std::vector<std::uint8_t> &weights = capture.levels[Weight];
  std::vector<LoopHead> heads = findHeads(image, capture.addresses, bits);
  std::set<unsigned> changed;
  while (!heads.empty() && changed.size() < std::min(bits, mostChanged)) {
    const unsigned bit = chance.word() % bits;
    if (!changed.insert(bit).second)
      continue;
    const std::vector<std::uint8_t> varied = vary(mpz_class(1) << bit);
    for (LoopHead &head : heads)
      if (const std::optional<std::ptrdiff_t> onset = onsetOf(weights, varied, head.rounds))
        head.onsets.emplace_back(bit, *onset);
  }
  // Of a loop over bytes and one over their bits, the inner one has the rounds.
  const LoopHead *chosen = nullptr;
  Layout best{.width = widestDigit + 1};
  for (const LoopHead &head : heads)
    if (const std::optional<Layout> layout = fitLayout(head, bits);
        layout && std::tie(layout->width, best.votes) < std::tie(best.width, layout->votes)) {
      chosen = &head;
      best = *layout;
    }
  return chosen ? std::optional(loopOf(*chosen, best, weights, vary)) : std::nullopt;
}

} // namespace atomc::trace
