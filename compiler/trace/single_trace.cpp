#include "trace/single_trace.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace atomc::trace {
namespace {

/// More than these teach a profile without noise next to nothing, and their labels take memory.
constexpr std::size_t mostRounds = 1 << 14, mostProfiledTraces = 1 << 12;

/// A round, with the test that leads to it.
Stretch windowOf(const Run &run, std::size_t number) {
  return {number ? run.rounds[number - 1].end : run.rounds[0].begin, run.rounds[number].end};
}

/// Nothing says that the rounds of a function choose no more than their digits. So single samples
/// are sought in its whole call, where each may follow any bit, and only pairs in its rounds.
std::vector<Stretch> outsideOf(const Device &device, const Capture &capture) {
  std::vector<Stretch> stretches{{0, capture.size()}};
  for (const Run &run : capture.runs)
    if (device.isSchedule() && !run.rounds.empty()) {
      stretches.back().end = run.rounds.front().begin;
      stretches.push_back({run.rounds.back().end, capture.size()});
    }
  return stretches;
}

double weightOf(const mpz_class &natural) {
  return static_cast<double>(mpz_popcount(natural.get_mpz_t()));
}

} // namespace

SingleTraceAttacks::SingleTraceAttacks(Device &device, const Capture &first, double noise,
                                       bool seekPairs)
    : device_(device), noise_(noise), seekPairs_(seekPairs), roundAlignment_(device.driver),
      outsideAlignment_(device.driver) {
  outsideAlignment_.learn(first.addresses, outsideOf(device, first));
  for (const Run &run : first.runs)
    for (std::size_t number = 0; number < run.rounds.size(); ++number) {
      const Stretch window = windowOf(run, number);
      const std::size_t known = roundAlignment_.size();
      roundAlignment_.learn(first.addresses, {&window, 1});
      if (roundAlignment_.size() == known)
        continue;
      firstRoundLength_ = run.rounds[number].size();
      for (const Model model : models) {
        fillers_[model].resize(roundAlignment_.size());
        place(roundAlignment_.match(first.addresses, {&window, 1}), first.levels[model],
              fillers_[model]);
      }
    }
  roundProfiles_.assign(models.size(), Profile(roundAlignment_.size() + 1));
  outsideProfiles_.assign(models.size(), Profile(outsideAlignment_.size()));
}

/// One more position follows those of the code. It has the round's length.
ByModel<Row> SingleTraceAttacks::rowOfRound(const Capture &capture, const Run &run,
                                            std::size_t number) {
  const Stretch window = windowOf(run, number);
  const auto matches = roundAlignment_.match(capture.addresses, {&window, 1});
  const auto longer = static_cast<std::ptrdiff_t>(run.rounds[number].size() - firstRoundLength_);
  ByModel<Row> rows = fillers_;
  for (const Model model : models) {
    place(matches, capture.levels[model], rows[model]);
    rows[model].push_back(128 + std::clamp<std::ptrdiff_t>(longer, -127, 127));
  }
  return rows;
}

ByModel<Row> SingleTraceAttacks::rowOfOutside(const Capture &capture) {
  const auto matches = outsideAlignment_.match(capture.addresses, outsideOf(device_, capture));
  ByModel<Row> rows;
  for (const Model model : models) {
    rows[model].resize(outsideAlignment_.size());
    place(matches, capture.levels[model], rows[model]);
  }
  return rows;
}

/// In its first rounds a loop still works on constants, and everything collides with everything.
std::vector<bool> SingleTraceAttacks::settledRounds() const {
  std::vector<bool> settled;
  const unsigned skipped = rounds_.size() >= 6 * traces_.size() ? 2 : 1;
  for (const LabelledRound &round : rounds_)
    if (seekPairs_)
      settled.push_back(round.number >= skipped);
  return settled;
}

bool SingleTraceAttacks::wantsMore() const {
  return traces_.size() < mostProfiledTraces;
}

void SingleTraceAttacks::profile(const Capture &capture) {
  LabelledTrace &trace = traces_.emplace_back(LabelledTrace{capture.secrets});
  for (const Run &run : capture.runs)
    if (device_.isSchedule())
      trace.outside.push_back(run.labels.outside);
  lengths_.push_back(static_cast<double>(capture.size()));
  const ByModel<Row> outside = rowOfOutside(capture);
  for (const Model model : models) {
    Profile &profile = outsideProfiles_[model];
    profile.add(outside[model]);
    // What only some traces have, such as the end of a drain, shows their length.
    profile.keepOnly(outsideAlignment_.shared());
    if (profile.full())
      profile.narrow(TraceHypotheses(traces_, device_.secrets).hypotheses, {});
  }
  for (const Run &run : capture.runs)
    for (unsigned number = 0; number < run.rounds.size() && rounds_.size() < mostRounds; ++number) {
      rounds_.push_back({number, run.labels.rounds[number].choices});
      const ByModel<Row> rows = rowOfRound(capture, run, number);
      for (const Model model : models) {
        roundProfiles_[model].add(rows[model]);
        if (roundProfiles_[model].full())
          roundProfiles_[model].narrow(RoundHypotheses(rounds_).hypotheses, settledRounds());
      }
    }
}

/// A bit that `requires` sets, or one at the top of a sum, is easy to guess with no trace at all.
void SingleTraceAttacks::weighPriors() {
  constexpr double certain = 50;
  const auto count = static_cast<double>(traces_.size());
  for (unsigned secret = 0; secret < device_.secrets.size(); ++secret) {
    Odds &odds = priors_.emplace_back(device_.secrets[secret].bits);
    mpz_class &fair = fairBits_.emplace_back();
    for (unsigned bit = 0; bit < odds.size(); ++bit) {
      double ones = 0;
      for (const LabelledTrace &trace : traces_)
        ones += mpz_tstbit(trace.secrets[secret].get_mpz_t(), bit);
      if (ones == 0 || ones == count)
        odds[bit] = ones == 0 ? -certain : certain;
      else if (std::abs(ones - count / 2) < 2 * std::sqrt(count))
        mpz_setbit(fair.get_mpz_t(), bit);
    }
  }
  for (const double length : lengths_)
    meanLength_ += length;
  meanLength_ /= count;
  for (std::size_t i = 0; i < traces_.size(); ++i)
    weightPerSample_ += (lengths_[i] - meanLength_) * weightOf(traces_[i].secrets[0]);
}

std::size_t SingleTraceAttacks::learn() {
  weighPriors();
  traceHypotheses_.emplace(traces_, device_.secrets);
  roundHypotheses_.emplace(rounds_);
  // Below this many of each kind, pairs that follow a choice cannot be told from chance.
  constexpr std::size_t leastRoundsOfKind = 4, leastRoundsForPairs = 64;
  const bool enough =
      rounds_.size() >= leastRoundsForPairs &&
      rounds_.size() >= leastRoundsOfKind * std::ranges::count_if(roundHypotheses_->hypotheses,
                                                                  &Hypothesis::partitions);
  for (const Model model : models) {
    single_[model].outside =
        outsideProfiles_[model].learn(traceHypotheses_->hypotheses, {}, noise_).first;
    if (!rounds_.empty())
      std::tie(single_[model].rounds, pairs_[model].rounds) =
          roundProfiles_[model].learn(roundHypotheses_->hypotheses, settledRounds(), noise_);
    if (!device_.isSchedule())
      single_[model].rounds = {};
    if (!device_.trellis)
      pairs_[model].notRun = noRounds;
    else if (!enough || !seekPairs_)
      pairs_[model].notRun = "the profile has too few rounds; raise --profile";
    single_[model].tallies.resize(device_.secrets.size());
    pairs_[model].tallies.resize(device_.secrets.size());
  }
  return traces_.size();
}

void SingleTraceAttacks::count(Tally &tally, unsigned secret, const mpz_class &wrong,
                               const mpz_class &scored) const {
  if (scored == 0)
    return;
  tally.tried.resize(device_.secrets[secret].bits);
  tally.right.resize(tally.tried.size());
  for (unsigned bit = 0; bit < tally.tried.size(); ++bit)
    if (mpz_tstbit(scored.get_mpz_t(), bit)) {
      ++tally.tried[bit];
      tally.right[bit] += 1 - mpz_tstbit(wrong.get_mpz_t(), bit);
    }
  tally.shares.merge({1, 1 - weightOf(wrong & scored) / weightOf(scored)});
  tally.whole += (wrong & scored) == 0;
}

/// The secrets and the labels of the capture serve only to score the guesses.
void SingleTraceAttacks::guess(Attack &attack, const Capture &capture,
                               const std::vector<float> &outside,
                               const std::vector<std::vector<std::vector<float>>> &rounds,
                               bool pairs) {
  const std::vector<double> estimates = attack.outside.estimate(outside, {});
  for (unsigned secret = 0; secret < (pairs ? rounds.size() : priors_.size()); ++secret) {
    std::vector<Clue<KeyGuess>> ofKey;
    std::vector<Clue<ChoiceGuess>> ofChoices;
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      const Detector &detector = attack.outside.list[i];
      const auto &[owner, about] = traceHypotheses_->guesses[detector.hypothesis];
      if (owner == secret && std::holds_alternative<KeyGuess>(about))
        ofKey.push_back({&std::get<KeyGuess>(about), &detector, estimates[i]});
      else if (owner == secret)
        ofChoices.push_back({&std::get<ChoiceGuess>(about), &detector, estimates[i]});
    }
    const Odds odds = weighBits(priors_[secret], ofKey);
    mpz_class guessed = likeliest(odds);
    mpz_class scored = fairBits_[secret];
    if (secret < rounds.size() && (pairs || device_.isSchedule())) {
      std::vector<std::vector<Clue<ChoiceGuess>>> clues(rounds[secret].size());
      for (std::size_t number = 0; number < clues.size(); ++number) {
        const std::vector<double> own =
            attack.rounds.estimate(rounds[secret][number], rounds[secret][number ? number - 1 : 0]);
        for (std::size_t i = 0; i < own.size(); ++i) {
          const Detector &detector = attack.rounds.list[i];
          if (number > 0 || !detector.looksBack())
            clues[number].push_back(
                {&roundHypotheses_->guesses[detector.hypothesis], &detector, own[i]});
        }
      }
      guessed = decodeRun(*device_.trellis, odds, ofChoices, clues);
    }
    if (pairs) {
      mpz_class read;
      for (const Transition &round : capture.runs[secret].labels.rounds)
        for (const auto &[bit, value] : round.bits)
          mpz_setbit(read.get_mpz_t(), bit);
      scored &= read;
    }
    count(attack.tallies[secret], secret, guessed ^ capture.secrets[secret], scored);
  }
}

void SingleTraceAttacks::attack(const Capture &capture, Chance &chance) {
  const ByModel<Row> outside = rowOfOutside(capture);
  ByModel<std::vector<std::vector<std::vector<float>>>> rounds;
  for (const Run &run : capture.runs) {
    for (const Model model : models)
      rounds[model].emplace_back();
    for (std::size_t number = 0; number < run.rounds.size(); ++number) {
      const ByModel<Row> rows = rowOfRound(capture, run, number);
      for (const Model model : models)
        rounds[model].back().push_back(chance.noisy(rows[model], noise_));
    }
  }
  for (const Model model : models) {
    const std::vector<float> noisy = chance.noisy(outside[model], noise_);
    for (Attack *attack : {&single_[model], &pairs_[model]}) {
      try {
        if (attack->notRun.empty())
          guess(*attack, capture, noisy, rounds[model], attack == &pairs_[model]);
      } catch (const GaveUp &reason) {
        attack->notRun = reason.what();
      }
    }
  }
  // A length says nothing of where the ones are, so the best guess is all ones or all zeros.
  const bool heavy = (static_cast<double>(capture.size()) - meanLength_) * weightPerSample_ > 0;
  count(lengthTally_, 0, heavy ? mpz_class(~capture.secrets[0]) : capture.secrets[0], fairBits_[0]);
}

std::vector<Leak> SingleTraceAttacks::leaksOf(const Attack &attack) const {
  std::vector<Leak> leaks;
  const auto add = [&](const Detectors &detectors, const Alignment &alignment,
                       const auto &subjectOf) {
    for (const Detector &detector : detectors.list) {
      const std::string subject = subjectOf(detector.hypothesis);
      for (const Term &term : llvm::make_filter_range(detector.terms, std::mem_fn(&Term::certain)))
        for (const Operand &operand : {term.first, term.second})
          for (const std::uint32_t position : detectors.probes[operand.probe].positions)
            if (position < alignment.size())
              leaks.push_back({alignment.sites()[position], term.signalToNoise, subject});
            else
              leaks.push_back({alignment.sites().front(), term.signalToNoise,
                               subject + ", by the round's length"});
    }
  };
  add(attack.rounds, roundAlignment_,
      [&](std::size_t h) { return device_.trellis->describe(roundHypotheses_->guesses[h].slot); });
  add(attack.outside, outsideAlignment_, [&](std::size_t h) {
    const auto &[secret, about] = traceHypotheses_->guesses[h];
    const auto *ofKey = std::get_if<KeyGuess>(&about);
    return ofKey ? ofKey->describe(device_.secrets[secret].name)
                 : device_.trellis->describe(std::get<ChoiceGuess>(about).slot);
  });
  return leaks;
}

Score SingleTraceAttacks::scoreOf(const Attack &attack) const {
  if (!attack.notRun.empty())
    return {attack.notRun};
  Score best{"no bit of the secret varies from trace to trace"};
  for (unsigned secret = 0; secret < attack.tallies.size(); ++secret) {
    const auto &[tried, right, shares, whole] = attack.tallies[secret];
    if (shares.count == 0)
      continue;
    Score score{.secret = device_.secrets[secret].name,
                .right = shares.mean,
                .wholeKeys = whole / shares.count};
    for (std::size_t bit = 0; bit < tried.size(); ++bit) {
      score.bits += tried[bit] / shares.count;
      score.byBit.push_back(tried[bit] ? 1.0 * right[bit] / tried[bit] : -1);
    }
    // Three standard errors. Errors that come in runs spread more than those of fair coins.
    score.margin =
        3 * std::sqrt(std::max(0.25 / score.bits, shares.squares / shares.count) / shares.count);
    if (!best.notRun.empty() || score.right - score.margin > best.right - best.margin)
      best = std::move(score);
  }
  const std::vector<bool> &shared = outsideAlignment_.shared();
  if (best.beatsChance())
    best.leaks = leaksOf(attack);
  else if (!device_.isSchedule() &&
           (weightPerSample_ != 0 || std::ranges::count(shared, false) > 0))
    return {"the traces take different ways through the code, and cannot be aligned"};
  return best;
}

SingleTraceAttacks::Results SingleTraceAttacks::results() const {
  Results results;
  for (const Model model : models) {
    results.single[model] = scoreOf(single_[model]);
    results.pairs[model] = scoreOf(pairs_[model]);
  }
  if (weightPerSample_ != 0 && lengthTally_.shares.count > 0)
    results.fromLength = lengthTally_.shares.mean;
  return results;
}

} // namespace atomc::trace
