#include "trace/study.h"

#include "support/diagnostic.h"

#include <algorithm>
#include <set>

namespace atomc::trace {
namespace {

/// If all traces fit the first, they are stored. If not, as many are as fit the second.
constexpr std::size_t mostStoredSamples = std::size_t{1} << 27, excerptSamples = 1 << 24;
/// By default, each part of an attack ends after about so many simulated instructions.
constexpr std::size_t defaultEffort = std::size_t{1} << 28;
/// With fewer, an attack that finds nothing has hardly looked.
constexpr std::size_t leastProfiled = 16;
constexpr std::size_t leastRecorded = 20;
constexpr unsigned correlatedBits = 16;

constexpr const char *notAsked = "it was not asked for";
constexpr const char *tooLong = "the traces are too long; trace a shorter exponent";

std::size_t defaultProfile(const Device &device, const Capture &capture) {
  constexpr std::size_t wantedRounds = 2000, leastTraces = 128, mostTraces = 400;
  // Single samples of a function are learnt from whole calls.
  std::size_t rounds = 0;
  for (const Run &run : capture.runs)
    rounds += device.isSchedule() ? run.rounds.size() : 0;
  return std::min(
      std::clamp(wantedRounds / std::max<std::size_t>(rounds, 1), leastTraces, mostTraces),
      defaultEffort / capture.size());
}

std::size_t defaultFresh(const Capture &capture, unsigned bits) {
  constexpr std::size_t wantedBits = 4096, leastBits = 1024, leastTraces = 8, mostTraces = 256;
  return std::clamp(
      std::clamp(defaultEffort / 4 / capture.size(), leastBits / bits, wantedBits / bits),
      leastTraces, mostTraces);
}

class Conductor {
public:
  Conductor(Device &device, const Experiment &experiment)
      : device_(device), experiment_(experiment), comparer_(device.driver),
        study_{experiment, device.name, device.chip->name} {
    study_.loopLine = device.loopLine;
    study_.isOperation = device.isOperation;
    study_.secrets = device.secrets;
    if (device.hasPublicExponent) {
      experiment_.attacks = {false, false, experiment.attacks.tTest, false};
      whyNotSought_ = "it looks for the exponent, which is public";
    }
  }

  Study run() {
    if (experiment_.attacks.pairs || experiment_.attacks.correlation) {
      progress_.show("finding the rounds");
      device_.seekRounds(chanceFor(Use::Rounds));
      study_.foundLoop = device_.foundLoop;
    }
    record();
    attackSingleTraces();
    study_.tTests = compareGroups();
    if (!experiment_.attacks.correlation)
      study_.correlation.notRun = whyNotSought_;
    else if (!obstacle_.empty())
      study_.correlation.notRun = obstacle_;
    else
      study_.correlation = correlate(device_, fixed_, correlatedBits, experiment_.model,
                                     experiment_.noise, chanceFor(Use::Correlation), progress_);
    progress_.show("finding the source lines");
    collectLeads();
    return std::move(study_);
  }

private:
  using Use = Chance::Use;

  Chance &chanceFor(Use use) {
    return chances_.try_emplace(use, experiment_.seed, use).first->second;
  }

  /// Settles what can be run, given a trace of a random secret.
  void plan(const Capture &first) {
    if (first.size() > longestAttackedTrace)
      obstacle_ = tooLong;
    const Experiment::Attacks &asked = experiment_.attacks;
    const std::size_t wanted = experiment_.profiled.value_or(
        std::max<std::size_t>(experiment_.traces, defaultProfile(device_, first)));
    if (obstacle_.empty() && (asked.single || asked.pairs)) {
      study_.profiled = wanted;
      study_.fresh = experiment_.fresh.value_or(defaultFresh(first, device_.secrets[0].bits));
      if (study_.profiled >= leastProfiled)
        attacks_.emplace(device_, first, experiment_.noise, asked.pairs);
      else
        study_.profiled = study_.fresh = 0;
    }
    randomGroup_ = std::max<std::size_t>(experiment_.traces, wanted);
    // So many traces are meant for the t-test, which records its own far more quickly.
    if (obstacle_.empty() && asked.tTest && first.size() * recorded_ > mostStoredSamples)
      recorded_ = std::min(recorded_, std::max(leastRecorded, excerptSamples / first.size()));
  }

  /// Nothing if the code takes only the exponent that was given, as when another input depends on
  /// it.
  std::optional<Capture> captureFirst(const Inputs &inputs) {
    try {
      Capture capture = device_.capture(inputs);
      plan(capture);
      return capture;
    } catch (const Error &) {
      if (!experiment_.exponent)
        throw;
      obstacle_ = "the code does not take a random exponent with the other inputs";
      return std::nullopt;
    }
  }

  void record() {
    fixed_ = device_.drawFixed(chanceFor(Use::FixedInputs));
    const bool isGiven = experiment_.exponent || device_.hasGivenSecret;
    fixed_.secret = experiment_.exponent.value_or(fixed_.secret);
    for (std::size_t i = 0; i < std::max(recorded_, study_.profiled); ++i) {
      progress_.show("recording trace", i, std::max(recorded_, study_.profiled));
      const bool profiled = attacks_ && i < study_.profiled && attacks_->wantsMore();
      if (i == 0 || profiled || (i < recorded_ && !isGiven)) {
        const Inputs inputs = device_.draw(chanceFor(Use::Inputs));
        const std::optional<Capture> capture =
            i == 0 ? captureFirst(inputs) : device_.capture(inputs);
        if (attacks_ && (i == 0 || profiled))
          attacks_->profile(*capture);
        if (i < recorded_ && !isGiven)
          measure(*capture, inputs);
      }
      if (i < recorded_ && isGiven) {
        const Inputs inputs = device_.drawWithSecretOf(fixed_, chanceFor(Use::FixedInputs));
        measure(device_.capture(inputs), inputs);
      }
    }
    progress_.show("comparing the rounds");
    study_.comparison = comparer_.finish(
        experiment_.alpha, [&](const Site &site) { return device_.locate(site).function; });
  }

  TTests compareGroups() {
    if (!experiment_.attacks.tTest)
      return {notAsked};
    if (!obstacle_.empty())
      return {obstacle_};
    if (experiment_.traces < 2)
      return {"it needs two traces of each kind"};
    return runTTests(device_, experiment_, fixed_, randomGroup_, progress_);
  }

  void measure(const Capture &capture, const Inputs &inputs) {
    Trace trace{chanceFor(Use::Noise).noisy(capture.levels[experiment_.model], experiment_.noise)};
    for (const Run &run : capture.runs)
      for (std::size_t number = 0; device_.isSchedule() && number < run.rounds.size(); ++number)
        trace.rounds.push_back({run.rounds[number], Label::of(run.labels.rounds[number])});
    comparer_.add(trace, capture.addresses);
    study_.longestTrace = std::max(study_.longestTrace, capture.size());
    const std::size_t room = study_.longestTrace * experiment_.traces <= mostStoredSamples
                                 ? mostStoredSamples
                                 : excerptSamples;
    if (study_.traces.empty() ||
        (experiment_.keepsSamples && (study_.traces.size() + 1) * study_.longestTrace <= room)) {
      study_.traces.push_back(std::move(trace));
      study_.inputs.push_back(device_.describe(inputs));
    }
  }

  void attackSingleTraces() {
    SingleTraceAttacks::Results &scores = study_.scores;
    if (attacks_) {
      progress_.show("learning from the profile");
      study_.profiled = attacks_->learn();
      for (std::size_t i = 0; i < study_.fresh; ++i) {
        progress_.show("attacking trace", i, study_.fresh);
        attacks_->attack(device_.capture(device_.draw(chanceFor(Use::FreshInputs))),
                         chanceFor(Use::Attacks));
      }
      scores = attacks_->results();
      attacks_.reset();
    } else {
      scores.single.fill({obstacle_.empty() ? "it needs " + std::to_string(leastProfiled) +
                                                  " traces to learn from; raise --profile"
                                            : obstacle_});
      scores.pairs = scores.single;
    }
    if (!experiment_.attacks.single)
      scores.single.fill({whyNotSought_});
    if (!experiment_.attacks.pairs)
      scores.pairs.fill({whyNotSought_});
  }

  void collectLeads() {
    std::map<Site, Location> locations;
    std::map<std::pair<Lead::By, Location>, std::pair<Lead, std::set<std::uint32_t>>> byLine;
    const auto add = [&](Lead::By by, Model model, const std::vector<Leak> &leaks) {
      for (const auto &[site, strength, subject] : leaks) {
        const auto [known, isNew] = locations.try_emplace(site);
        if (isNew)
          known->second = device_.locate(site);
        auto &[lead, addresses] = byLine[{by, known->second}];
        if (strength > lead.strength)
          lead = {by, known->second, model, site.address, strength, subject};
        addresses.insert(site.address);
        lead.instructions = addresses.size();
      }
    };
    for (const Model model : models) {
      add(Lead::By::Single, model, study_.scores.single[model].leaks);
      add(Lead::By::Pairs, model, study_.scores.pairs[model].leaks);
      const TTests &tests = study_.tTests;
      add(Lead::By::TTest, model, tests.varying[model].leaks);
      add(Lead::By::Inevitable, model, tests.varying[model].inevitableLeaks);
      if (tests.fixedInput) {
        add(Lead::By::FixedInputTTest, model, (*tests.fixedInput)[model].leaks);
        add(Lead::By::Inevitable, model, (*tests.fixedInput)[model].inevitableLeaks);
      }
    }
    for (const auto &entry : byLine)
      study_.leads.push_back(entry.second.first);
    std::ranges::sort(study_.leads, {},
                      [](const Lead &lead) { return std::pair(lead.by, -lead.strength); });
    // A large program may leak on thousands of lines, and a manifest must stay small.
    constexpr unsigned mostLeads = 200;
    std::map<Lead::By, unsigned> counts;
    std::erase_if(study_.leads, [&](const Lead &lead) { return ++counts[lead.by] > mostLeads; });
  }

  Device &device_;
  Experiment experiment_;
  /// Why an attack that `experiment_` lacks is not run.
  const char *whyNotSought_ = notAsked;
  Progress progress_;
  std::map<Use, Chance> chances_;
  /// Its secret is that of the t-test's fixed group, and of the correlation attack.
  Inputs fixed_;
  /// The traces for the files and the comparison of rounds, and the t-test's of random secrets.
  std::size_t recorded_ = experiment_.traces;
  std::size_t randomGroup_ = 0;
  /// What stands in the way of every attack, if anything.
  std::string obstacle_;
  Comparer comparer_;
  std::optional<SingleTraceAttacks> attacks_;
  Study study_;
};

} // namespace

Study conduct(Device &device, const Experiment &experiment) {
  return Conductor(device, experiment).run();
}

} // namespace atomc::trace
