#include "trace/correlation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace atomc::trace {
namespace {

constexpr std::size_t neverRefuted = std::numeric_limits<std::size_t>::max();

/// How the measured traces bear a guess out.
struct Fit {
  /// The sample at which they stop following it.
  std::size_t refutedAt = neverRefuted;
  /// The most that the log of the odds for it reached until then. A guess that predicts only
  /// constants is never refuted, and gains nothing either.
  double support = 0;
};

/// Noise moves the log of the odds this far the wrong way with a chance of e^-25 at each sample.
constexpr double decisive = 25;

/// The measured traces, and the test of a guess against them.
class Victim {
public:
  Victim(Device &device, const Inputs &fixed, Model model, double noise, Chance &chance)
      : device_(device), model_(model), variance_(std::max(noise * noise, 0.25)) {
    // Two traces give each instruction's difference. More make up for noise, and for short rounds.
    constexpr double mostTraces = 64, samplesPerVariance = 512;
    double count = 2 + variance_ / 8;
    while (static_cast<double>(traces() + 1) <= std::min(count, mostTraces)) {
      const Inputs &inputs = inputs_.emplace_back(device.drawWithSecretOf(fixed, chance));
      Capture capture = device.capture(inputs);
      samples_.push_back(chance.noisy(capture.levels[model], noise));
      if (traces() == 1)
        run = std::move(capture.runs.front());
      if (!run.rounds.empty())
        count = std::max(count, samplesPerVariance * variance_ /
                                    static_cast<double>(run.rounds.back().size()));
    }
    seeds_ = {chance.word(), chance.word()};
  }

  std::size_t traces() const { return inputs_.size(); }
  /// Whether the known inputs of two traces make any difference to the rounds.
  bool basesDiffer(const mpz_class &guess) {
    const auto levelsOf = [&](std::size_t trace) {
      std::vector<std::uint8_t> levels = predict(guess, trace, 0, run.rounds.back().end);
      std::fill_n(levels.begin(), std::min(levels.size(), run.rounds.front().begin), 0);
      return levels;
    };
    return levelsOf(0) != levelsOf(1);
  }

  /// Looks at the samples up to the limit. This is Page's cumulative sum: each instruction adds the
  /// log of the odds that its covariance with the prediction is none rather than full.
  Fit test(const mpz_class &guess, std::size_t limit) {
    if (const auto known = refuted_.find(guess);
        known != refuted_.end() && known->second.refutedAt < limit)
      return known->second;
    std::vector<std::vector<std::uint8_t>> levels;
    for (std::size_t i = 0; i < traces(); ++i) {
      levels.push_back(predict(guess, i, 0, limit));
      limit = std::min({limit, levels[i].size(), samples_[i].size()});
    }
    const std::vector<bool> hidden = hiddenByChance(guess, levels[0], limit);
    Fit fit;
    double sum = 0;
    // Before the rounds, loading the bits that are not guessed yet would refute every guess.
    for (std::size_t at = run.rounds.front().begin; at < limit; ++at) {
      if (hidden[at])
        continue;
      double mean = 0;
      for (const auto &trace : levels)
        mean += trace[at];
      mean /= static_cast<double>(traces());
      for (std::size_t i = 0; i < traces(); ++i) {
        const double expected = levels[i][at] - mean;
        sum += expected * (samples_[i][at] - expected / 2) / variance_;
      }
      fit.support = std::max(fit.support, sum);
      if (sum < fit.support - decisive)
        return refuted_[guess] = {at, fit.support};
    }
    return fit;
  }

  /// Its rounds are plain to see in a trace. Its labels are not used.
  Run run;

private:
  std::vector<std::uint8_t> predict(const mpz_class &guess, std::size_t trace, unsigned seed,
                                    std::size_t limit) {
    return device_.predict({guess, inputs_[trace].known, seeds_[seed]}, model_, limit);
  }

  /// The samples near any that the generator changes. Leaving them out lets the attack use the
  /// others, so a schedule does not pass merely because it draws something.
  std::vector<bool> hiddenByChance(const mpz_class &guess, const std::vector<std::uint8_t> &levels,
                                   std::size_t limit) {
    constexpr std::size_t reach = 12;
    std::vector<bool> hidden(limit);
    if (!device_.randomized)
      return hidden;
    const std::vector<std::uint8_t> other = predict(guess, 0, 1, limit);
    for (std::size_t at = 0, next = 0; at < limit; ++at)
      if (at >= other.size() || other[at] != levels[at])
        for (next = std::max(next, at - std::min(at, reach)); next < std::min(limit, at + reach);)
          hidden[next++] = true;
    return hidden;
  }

  Device &device_;
  Model model_;
  double variance_;
  std::vector<Inputs> inputs_;
  std::vector<std::vector<float>> samples_;
  /// The attacker's own.
  std::array<std::uint64_t, 2> seeds_{};
  std::map<mpz_class, Fit> refuted_;
};

struct Candidate {
  Trellis::State *state = nullptr;
  /// A whole exponent, of which only the bits that were read are meant.
  mpz_class guess;
  std::vector<unsigned> read;
  std::size_t rounds = 0;
  Fit fit;

  std::optional<Candidate> along(const Trellis::Edge &edge) const {
    Candidate next = *this;
    next.state = edge.next;
    next.rounds += state->kind == Trellis::State::Kind::Round;
    for (const auto &[bit, value] : edge.bits) {
      const bool isNew = std::ranges::find(next.read, bit) == next.read.end();
      if (isNew)
        next.read.push_back(bit);
      if ((mpz_tstbit(next.guess.get_mpz_t(), bit) != 0) == value)
        continue;
      if (!isNew)
        return std::nullopt;
      mpz_combit(next.guess.get_mpz_t(), bit);
    }
    return next;
  }
};

/// The bits that the schedule reads first, of those that valid exponents differ in.
std::vector<unsigned> firstBits(Trellis &trellis, const mpz_class &exponent, const mpz_class &free,
                                unsigned count) {
  Candidate path{&trellis.start(), exponent};
  std::vector<unsigned> bits;
  for (unsigned step = 0; step < 1 << 16 && bits.size() < count; ++step) {
    if (path.state->kind == Trellis::State::Kind::End)
      break;
    for (const Trellis::Edge &edge : trellis.edgesOf(*path.state))
      if (const auto next = path.along(edge); next && next->guess == exponent) {
        path = *next;
        break;
      }
    bits = path.read;
    std::erase_if(bits, [&](unsigned bit) { return mpz_tstbit(free.get_mpz_t(), bit) == 0; });
  }
  bits.resize(std::min<std::size_t>(bits.size(), count));
  return bits;
}

class PrefixSearch {
public:
  PrefixSearch(Victim &victim, Trellis &trellis, const mpz_class &filler)
      : victim_(victim), trellis_(trellis), beam_{{&trellis.start(), filler}} {}

  const Candidate &best() const { return beam_.front(); }

  /// Goes one edge further. False if no guess is left, or if none can be told from the others.
  bool advance() {
    // Bits that are read ahead, or that carry, show only later, and until then guesses tie.
    constexpr std::size_t mostTiedBits = 8;
    // What is read before the loop may not show until the first round's bits are right too.
    const std::size_t width = best().state->kind == Trellis::State::Kind::Round ? 4 : 64;
    std::vector<Candidate> next;
    std::set<mpz_class> seen;
    bool anyRefuted = false;
    for (const Candidate &parent : beam_) {
      if (parent.state->kind == Trellis::State::Kind::End)
        continue;
      for (const Trellis::Edge &edge : trellis_.edgesOf(*parent.state)) {
        std::optional<Candidate> child = parent.along(edge);
        if (!child || !seen.insert(child->guess).second)
          continue;
        if (child->read.size() > parent.read.size() || child->rounds > parent.rounds) {
          child->fit = victim_.test(child->guess, horizonOf(*child));
          anyRefuted |= child->fit.refutedAt != neverRefuted;
        }
        // The bits that are not meant yet may refute it, but not within its own rounds.
        if (child->fit.refutedAt >= endOf(child->rounds))
          next.push_back(std::move(*child));
      }
    }
    if (next.empty())
      return false;
    std::ranges::sort(next, std::greater(), [](const Candidate &one) { return one.fit.support; });
    tiedBits_ = anyRefuted || next.front().read.size() < best().read.size()
                    ? 0
                    : tiedBits_ + next.front().read.size() - best().read.size();
    // One that is far behind has been wrong for long. Within a round, the best may only have been
    // lucky in the bits that it does not mean yet.
    std::erase_if(next, [&](const Candidate &one) {
      return one.rounds > best().rounds && one.fit.support < best().fit.support - 4 * decisive;
    });
    if (next.empty())
      return false;
    next.resize(std::min(next.size(), width));
    beam_ = std::move(next);
    return tiedBits_ < mostTiedBits;
  }

  /// Whether the traces support the best guess far better than the same with this bit changed.
  bool confirms(unsigned bit) {
    return std::ranges::find(best().read, bit) != best().read.end() &&
           victim_.test(best().guess ^ (mpz_class(1) << bit), horizonOf(best())).support <
               best().fit.support - decisive;
  }

private:
  /// The sample at which so many rounds are over.
  std::size_t endOf(std::size_t rounds) const {
    const std::vector<Stretch> &all = victim_.run.rounds;
    return rounds == 0 ? 0 : all[std::min(rounds, all.size()) - 1].end;
  }
  std::size_t horizonOf(const Candidate &candidate) const {
    return candidate.rounds + 1 > victim_.run.rounds.size() ? neverRefuted
                                                            : endOf(candidate.rounds + 1);
  }

  Victim &victim_;
  Trellis &trellis_;
  std::vector<Candidate> beam_;
  std::size_t tiedBits_ = 0;
};

} // namespace

Correlation correlate(Device &device, const Inputs &fixed, unsigned bits, Model model, double noise,
                      Chance &chance, Progress &progress) {
  if (!device.plainTrellis)
    return {device.trellis ? device.whyNoPlainTrellis : noRounds};
  const mpz_class &exponent = fixed.secret;
  const mpz_class sought = (mpz_class(1) << device.plainTrellis->exponentBits()) - 1;
  Victim victim(device, fixed, model, noise, chance);
  if (victim.run.rounds.empty())
    return {"the loop runs no round"};
  const mpz_class filler = (device.draw(chance).secret & sought) | (exponent & ~sought);
  if (!victim.basesDiffer(filler))
    return {"it needs a base that varies"};
  mpz_class free;
  for (unsigned i = 0; i < 32; ++i)
    free |= (filler ^ device.draw(chance).secret) & sought;
  try {
    const std::vector<unsigned> wanted = firstBits(*device.plainTrellis, exponent, free, bits);
    if (wanted.empty())
      return {"no bit of the exponent is free"};
    // The bits after the last one settle its ties.
    const std::size_t reach =
        bits + device.plainTrellis->exponentBits() - mpz_popcount(free.get_mpz_t()) + 3;
    PrefixSearch search(victim, *device.plainTrellis, filler);
    for (unsigned step = 0; step < 1 << 16 && search.best().read.size() < reach; ++step) {
      progress.show("correlating: " + std::to_string(search.best().read.size()) + " bits guessed");
      if (!search.advance())
        break;
    }
    Correlation result{.traces = victim.traces(), .bits = static_cast<unsigned>(wanted.size())};
    const mpz_class wrong = search.best().guess ^ exponent;
    for (const unsigned bit : wanted)
      if (search.confirms(bit)) {
        ++result.decided;
        result.right += 1 - mpz_tstbit(wrong.get_mpz_t(), bit);
      }
    return result;
  } catch (const GaveUp &reason) {
    return {reason.what()};
  }
}

} // namespace atomc::trace
