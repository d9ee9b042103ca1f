#include "fault/campaign.h"

#include <algorithm>
#include <map>

namespace atomc::fault {
namespace {

/// A whole campaign on a call of n instructions runs n^2 / 2 of them.
constexpr std::uint64_t longestWholeCall = 1'200'000;
/// A default sample runs about so many.
constexpr std::uint64_t sampleInstructions = 200'000'000'000;

struct Tally {
  struct Group {
    std::uint64_t faults = 0;
    Hit first;
  };

  std::array<std::uint64_t, outcomeCount> outcomes{};
  std::uint64_t hangs = 0;
  std::map<std::pair<std::uint32_t, Harm>, Group> released;
};

Trial describeTrial(Bench &bench, const Survey &survey, const Judge &judge, Hit hit) {
  Worker &worker = bench.workers.front();
  if (worker.cursor.state.count >= hit.number)
    worker.cursor.start([&bench](State &state) { state = bench.board.start; });
  Trial trial{.number = hit.number,
              .address = survey.places[hit.place].address,
              .location = survey.locate(hit.place),
              .ending = follow(bench, survey, worker, hit.number)};
  trial.verdict = judge.judge(trial.ending);
  State state = worker.cursor.state;
  trial.instruction = worker.victim.stepper.text(state);
  bench.inject(worker.victim.stepper, state, &trial.flipped);
  return trial;
}

std::vector<Release> groupReleases(Bench &bench, const Survey &survey, const Judge &judge,
                                   const std::vector<Tally> &tallies) {
  std::map<std::pair<trace::Location, Harm>, Tally::Group> byLine;
  for (const Tally &tally : tallies)
    for (const auto &[key, group] : tally.released) {
      Tally::Group &merged = byLine[{survey.locate(key.first), key.second}];
      if (merged.faults == 0 || group.first.number < merged.first.number)
        merged.first = group.first;
      merged.faults += group.faults;
    }
  auto groups = llvm::to_vector(llvm::make_second_range(byLine));
  std::ranges::sort(groups, {}, [](const Tally::Group &group) { return group.first.number; });
  std::vector<Release> releases;
  releases.reserve(groups.size());
  for (const Tally::Group &group : groups)
    releases.push_back({group.faults, describeTrial(bench, survey, judge, group.first)});
  std::ranges::sort(releases, {}, [](const Release &release) {
    const Harm harm = release.first.verdict.harm;
    return std::tuple(harm == Harm::None, harm, ~release.faults, release.first.number);
  });
  return releases;
}

} // namespace

bool Campaign::findsHarm() const {
  return !dummies.found.empty() || (replayed && replayed->verdict.harm != Harm::None) ||
         (!releases.empty() && releases.front().first.verdict.harm != Harm::None);
}

Ending follow(const Bench &bench, const Survey &survey, Worker &worker, std::uint64_t number) {
  worker.cursor.runTo(number - 1);
  emulator::Emulator &victim = worker.victim;
  victim.start([&bench, &worker](State &state) {
    state = worker.cursor.state;
    bench.inject(worker.victim.stepper, state);
  });
  // What a fault has not lost by now it is ever less likely to lose, so the tests thin out.
  std::size_t next =
      std::ranges::lower_bound(survey.checkpoints, number, {},
                               [](const Checkpoint &each) { return each.processor.count; }) -
      survey.checkpoints.begin();
  for (std::size_t stride = 1; next < survey.checkpoints.size(); next += stride, stride *= 3) {
    const Checkpoint &checkpoint = survey.checkpoints[next];
    const emulator::Stop stop = victim.runTo(checkpoint.processor.count);
    if (stop == emulator::Stop::Crashed)
      return {Ending::Way::Crashed};
    if (stop == emulator::Stop::Returned)
      break;
    if (checkpoint.isMetBy(victim.state))
      return bench.right;
  }
  return bench.finish(victim);
}

Campaign conduct(const Subject &subject, const Plan &plan) {
  Bench bench(subject, plan.model, plan.seed, plan.onProgress);
  const Judge judge(bench);
  Survey survey(bench);
  Campaign campaign{.plan = plan,
                    .right = bench.right,
                    .instructions = bench.length,
                    .possible = survey.hits,
                    .seeksFactors = judge.seeksFactors(),
                    .seeksPoints = judge.seeksPoints()};
  if (plan.replay) {
    const std::optional<Hit> hit = survey.find(*plan.replay);
    if (!hit)
      throw Error(*plan.replay > bench.length
                      ? "the call has only " + std::to_string(bench.length) + " instructions"
                      : "instruction " + std::to_string(*plan.replay) + " writes nothing to flip",
                  "--replay takes a number from a report, with the same other options");
    campaign.replayed = describeTrial(bench, survey, judge, *hit);
    return campaign;
  }

  const std::vector<Hit> hits = survey.sample(plan.sample.value_or(
      bench.length <= longestWholeCall ? survey.hits : 2 * sampleInstructions / bench.length));
  campaign.tried = hits.size();
  std::vector<bool> covered(survey.places.size());
  for (const Hit hit : hits)
    covered[hit.place] = true;
  campaign.placesTried = std::ranges::count(covered, true);
  campaign.places =
      std::ranges::count_if(survey.places, [](const Place &place) { return place.runs != 0; });

  std::vector<Tally> tallies(bench.workers.size());
  bench.inParallel("faults", hits.size(), [&](std::size_t worker, std::size_t task) {
    const Hit hit = hits[task];
    const Ending ending = follow(bench, survey, bench.workers[worker], hit.number);
    const Verdict verdict = judge.judge(ending);
    Tally &tally = tallies[worker];
    ++tally.outcomes[static_cast<std::size_t>(verdict.outcome)];
    tally.hangs += ending.way == Ending::Way::Hung ? 1 : 0;
    if (verdict.outcome == Outcome::Released)
      ++tally.released.try_emplace({hit.place, verdict.harm}, Tally::Group{0, hit})
            .first->second.faults;
  });
  for (const Tally &tally : tallies) {
    for (std::size_t outcome = 0; outcome < outcomeCount; ++outcome)
      campaign.outcomes[outcome] += tally.outcomes[outcome];
    campaign.hangs += tally.hangs;
  }
  campaign.releases = groupReleases(bench, survey, judge, tallies);
  campaign.dummies = seekDummies(
      bench, survey, hits.size() < survey.hits ? std::optional(hits.size()) : std::nullopt);
  return campaign;
}

} // namespace atomc::fault
