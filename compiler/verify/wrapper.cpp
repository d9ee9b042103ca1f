#include "verify/wrapper.h"

#include "ir/printer.h"
#include "support/wording.h"

namespace atomc::verify {
namespace {

constexpr ir::Property wrapperClaims[] = {ir::Property::Safe, ir::Property::Correct,
                                          ir::Property::Uniform};
/// The shares of the time for the callees' proofs, and then for the wrapper's own.
constexpr double calleeShare = 0.8;
constexpr double ownShare = 0.5;

/// Why each claim is not proved of some callee.
std::map<ir::Property, Diagnostic> verifyCallees(const ir::Wrapper &wrapper, const Options &options,
                                                 const Deadline &deadline, Report &report) {
  std::map<ir::Property, Diagnostic> doubts;
  std::set<std::pair<const SourceFile *, std::string>> verified;
  for (const ir::Wrapper::Callee &callee : wrapper.callees) {
    if (!verified.emplace(callee.schedule.source.get(), ir::print(callee.schedule)).second)
      continue;
    ir::Schedule plain = callee.schedule;
    plain.resists.clear();
    Options own = options;
    own.timeoutSeconds = std::max(deadline.secondsLeft(), 0.001);
    Report inner = verifySchedule(plain, own);
    std::ranges::move(inner.obligations, std::back_inserter(report.obligations));
    for (Outcome &outcome : inner.outcomes) {
      if (outcome.verdict == Verdict::Proved ||
          (callee.isProcedure() && outcome.property == ir::Property::Correct))
        continue;
      outcome.explanation.notes.push_back("so " + quote(nameOf(outcome.property)) + " is " +
                                          nameOf(outcome.verdict) + " of the callee " +
                                          quote(plain.name) + ", and unknown of its wrapper");
      doubts.emplace(outcome.property, std::move(outcome.explanation));
    }
  }
  return doubts;
}

} // namespace

Report verifyWrapper(const ir::Schedule &schedule, const Options &options) {
  const Deadline deadline(options.timeoutSeconds);
  Report report;
  std::map<ir::Property, Diagnostic> doubts =
      verifyCallees(*schedule.wrapper, options, deadline.share(calleeShare), report);

  Prover prover(deadline.share(ownShare), options.keepObligations ? &report.obligations : nullptr);
  const auto attempt = [&](ir::Property property, const std::function<Attempt()> &prove) {
    Attempt stuck;
    try {
      stuck = doubts.contains(property) ? std::nullopt : prove();
    } catch (const GaveUp &reason) {
      stuck = Stuck{{}, reason.what()};
    }
    if (stuck)
      doubts[property] = {stuck->where.file ? stuck->where : schedule.where,
                          quote(nameOf(property)) + " is unknown: " + stuck->reason,
                          "no counterexample was found either; docs/blinding.md says what can be "
                          "proved of a wrapper"};
  };
  attempt(ir::Property::Safe, [&] { return proveWrapperSigns(*schedule.wrapper, prover); });
  attempt(ir::Property::Correct, [&]() -> Attempt {
    if (doubts.contains(ir::Property::Safe))
      return Stuck{{}, "it rests on 'safe', which is not proved"};
    return proveWrapperPower(schedule, prover);
  });

  std::set<ir::Property> open;
  for (const auto &[property, doubt] : doubts)
    open.insert(property);
  const std::map<ir::Property, Refutation> found = refuteWrapper(schedule, open, deadline);
  for (const ir::Property property : wrapperClaims) {
    if (const auto refuted = found.find(property); refuted != found.end())
      report.outcomes.push_back(
          {property, Verdict::Refuted, refuted->second.explanation, refuted->second.witness});
    else if (doubts.contains(property))
      report.outcomes.push_back({property, Verdict::Unknown, doubts.at(property)});
    else
      report.outcomes.push_back({property, Verdict::Proved});
  }
  return report;
}

} // namespace atomc::verify
