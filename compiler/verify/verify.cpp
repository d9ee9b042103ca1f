#include "verify/verify.h"

#include "ir/atomizable.h"
#include "ir/masks.h"
#include "ir/requirements.h"
#include "ir/walk.h"
#include "support/watchdog.h"
#include "support/wording.h"
#include "verify/bounded/bounded.h"
#include "verify/operations/operation.h"
#include "verify/properties.h"
#include "verify/refuter.h"
#include "verify/requirements.h"
#include "verify/wrapper.h"

namespace atomc::verify {
namespace {

using ir::Property;

/// Most mistakes show at these lengths, and finding them first spares a proof that would fail.
constexpr unsigned firstSearchLength = 5;
constexpr unsigned exhaustiveLength = 10;

/// In operations interpreted, so that a verdict does not depend on the speed of the machine.
constexpr std::size_t searchEffort = 4000000;
/// Trying every exponent seldom finds more by going on, and the first search delays every proof.
constexpr std::size_t exhaustiveEffort = searchEffort / 8;
constexpr std::size_t firstSearchEffort = searchEffort / 10;
constexpr double firstSearchShare = 0.2;

/// The share of the time that proofs get. The rest is for finding a witness if they fail.
constexpr double proofShare = 0.7;

/// The most that is spent on finding an input that meets `requires`.
constexpr double requirementsShare = 0.5;
/// And of the rest, on a proof that does without most of its conditions.
constexpr double widerShare = 0.5;

/// For a proof of one length at a time. Where the automaton is likely to do, it gets a short turn
/// first, and a long one only if that has failed.
constexpr std::size_t shortBoundedEffort = 400000;
constexpr std::size_t boundedEffort = 16000000;

/// Whether any two runs that a property compares are one and the same.
bool runsAreAlike(const ir::Schedule &schedule) {
  for (unsigned pair = 0; pair < schedule.pairs(); ++pair)
    if (schedule.parameters[ir::exponentOfPair(pair)].secret &&
        !ir::requiredExponent(schedule, pair))
      return false;
  return !ir::uses(schedule.body, ir::Op::Random, ir::Type::Integer);
}

class Verifier {
public:
  Verifier(Model &model, const Options &options)
      : schedule_(model.schedule()), flow_(model.flow()), deadline_(options.timeoutSeconds),
        prover_(model.prover()), model_(model), refuter_(flow_, claims()) {
    prover_.resume(deadline_.share(proofShare),
                   options.keepObligations ? &report_.obligations : nullptr);
  }

  Report verify() {
    refuter_.search(
        [&](const InputSink &sink) {
          return offerAllInputs(schedule_.pairs(), 1, firstSearchLength, sink);
        },
        true, firstSearchEffort, deadline_.share(firstSearchShare));
    const bool finished =
        proveBounded(hasTables() ? boundedEffort : shortBoundedEffort, prover_.deadline());
    proveWhatIsOpen(model_);
    if (!finished && !hasTables())
      proveBounded(boundedEffort, deadline_.share(proofShare));
    searchFurther();
    for (const automaton::Detail detail : {automaton::Detail{.passedBits = 1}, {.allPowers = true}})
      if (model_.unchecked() && !prover_.deadline().passed()) {
        Model finer(flow_, prover_, detail);
        proveWhatIsOpen(finer);
      }

    for (const Property property : {Property::Safe, Property::Correct, Property::Uniform})
      report_.outcomes.push_back(outcomeOf(property));
    for (const ir::Resistance &resistance : schedule_.resists)
      report_.outcomes.push_back(outcomeOf(resistance.property));
    // atomize refuses a source that is unsafe or wrong.
    if (refuter_.found().contains(Property::Safe) || refuter_.found().contains(Property::Correct))
      for (Outcome &outcome : report_.outcomes)
        if (outcome.explanation.hint == ir::atomizeHint)
          outcome.explanation.hint = "first mend the error above";
    return std::move(report_);
  }

private:
  /// In an order in which each comes after those that it rests on.
  std::set<Property> claims() const {
    std::set<Property> claims{Property::Safe, Property::Correct, Property::Uniform};
    for (const ir::Resistance &resistance : schedule_.resists)
      claims.insert(resistance.property);
    return claims;
  }

  bool hasTables() const { return bounded::hasManyRegisters(flow_); }

  bool isProved(Property property) const {
    const auto attempt = attempts_.find(property);
    return attempt != attempts_.end() && !attempt->second;
  }

  Attempt requireProved(std::initializer_list<Property> premises) const {
    for (const Property premise : premises)
      if (!isProved(premise))
        return Stuck{{},
                     std::string("it rests on '") + nameOf(premise) + "', which is not proved",
                     "see to " + quote(nameOf(premise)) + " first"};
    return std::nullopt;
  }

  Attempt prove(Property property, Model &model) const {
    if (property >= Property::Uniform && runsAreAlike(schedule_))
      return std::nullopt;
    if (property > Property::Uniform && !schedule_.queues.empty())
      return Stuck{schedule_.queues.front().where,
                   "it depends on which entry each pop takes, and proofs do not follow a queue",
                   "drop the claim, or multiply at once in place of the queue"};
    Attempt missing;
    switch (property) {
    case Property::Safe:
      return proveSafe(model);
    case Property::Correct:
      missing = requireProved({Property::Safe});
      return missing ? missing : proveCorrect(model);
    case Property::Uniform:
      return proveUniform(model);
    case Property::SquareDistinguisher:
      // A masked product runs on the multiplier too.
      if (!ir::uses(schedule_.body, ir::Op::Multiply, ir::Type::Element) &&
          !ir::hasMaskedProducts(schedule_))
        return std::nullopt;
      missing = requireProved({Property::Safe, Property::Uniform});
      return missing ? missing : proveSquareDistinguisher(model);
    case Property::SafeErrors:
      missing = requireProved({Property::Correct, Property::Uniform});
      return missing ? missing : proveSafeErrors(model);
    }
    return Stuck{{}, "there is no analysis for it"};
  }

  void proveWhatIsOpen(Model &model) {
    for (const Property property : claims()) {
      if (isProved(property) || refuter_.found().contains(property))
        continue;
      Attempt attempt;
      try {
        if (!model_.proved.contains(property))
          attempt = prove(property, model);
      } catch (const GaveUp &reason) {
        attempt = Stuck{{}, reason.what(), reason.hint()};
      }
      record(property, attempt);
    }
  }

  /// The first reason for being stuck is the one that is kept.
  void record(Property property, const Attempt &attempt) {
    if (attempt) {
      attempts_.emplace(property, attempt);
    } else {
      attempts_[property].reset();
      model_.proved.insert(property);
      refuter_.close(property);
    }
  }

  /// False if it gave up.
  bool proveBounded(std::size_t effort, const Deadline &deadline) {
    const auto isOpen = [&](Property property) {
      return !isProved(property) && !model_.proved.contains(property) &&
             !refuter_.found().contains(property);
    };
    if (refuter_.found().contains(Property::Safe) ||
        (!isOpen(Property::Safe) && !isOpen(Property::Correct)))
      return true;
    std::optional<bounded::Findings> findings;
    try {
      findings = bounded::prove(schedule_, effort, deadline);
    } catch (const GaveUp &reason) {
      if (*reason.hint() != '\0')
        boundedHint_ = reason.hint();
      return false;
    }
    if (!findings)
      return true;

    refuter_.search(
        [&](const InputSink &sink) { return std::ranges::all_of(findings->suspects, sink); }, false,
        searchEffort, deadline_);
    // Where the automaton copes, it says better why a proof is stuck.
    if (isOpen(Property::Safe) && (!findings->safe || hasTables()))
      record(Property::Safe, findings->safe);
    if (isOpen(Property::Correct) && !findings->safe && (!findings->correct || hasTables()))
      record(Property::Correct, findings->correct);
    return true;
  }

  void searchFurther() {
    const auto search = [&](const std::function<bool(const InputSink &)> &offer,
                            bool shortestFirst) {
      // A run that is unsafe has no result, which is all that `correct` needs.
      if (unsafeRunWithoutFailure())
        refuter_.close(Property::Correct);
      refuter_.search(offer, shortestFirst, shortestFirst ? exhaustiveEffort : searchEffort,
                      deadline_);
    };
    search(
        [&](const InputSink &sink) {
          return offerAllInputs(schedule_.pairs(), firstSearchLength + 1, exhaustiveLength, sink);
        },
        true);
    if (const automaton::Automaton *automaton = model_.unchecked())
      search([&](const InputSink &sink) { return offerGuidedInputs(*automaton, sink); }, false);
    search([&](const InputSink &sink) { return offerPatterns(schedule_, sink); }, false);
  }

  const Refutation *unsafeRunWithoutFailure() const {
    const auto unsafe = refuter_.found().find(Property::Safe);
    if (unsafe == refuter_.found().end())
      return nullptr;
    const Witness &witness = unsafe->second.witness;
    const eval::Input input{
        witness.k, witness.exponents.front(), {.values = witness.draws.front()}};
    return schedule_.mayFail && eval::run(flow_, input).failed ? nullptr : &unsafe->second;
  }

  Outcome outcomeOf(Property property) const {
    if (const auto found = refuter_.found().find(property); found != refuter_.found().end())
      return {property, Verdict::Refuted, found->second.explanation, found->second.witness};
    if (isProved(property))
      return {property, Verdict::Proved};
    if (const Refutation *unsafe =
            property == Property::Correct ? unsafeRunWithoutFailure() : nullptr) {
      Diagnostic explanation = unsafe->explanation;
      explanation.message = "there is no result, since the run is not safe here";
      return {property, Verdict::Refuted, explanation, unsafe->witness};
    }
    const Stuck &stuck = *attempts_.at(property);
    const std::string hint =
        !boundedHint_.empty() && property < Property::Uniform ? boundedHint_
        : !stuck.hint.empty()                                 ? stuck.hint
        : prover_.deadline().passed()
            ? "give it more time with --timeout"
            : "no counterexample was found either; docs/guarantees.md says what can be proved";
    return {property,
            Verdict::Unknown,
            {stuck.where.file ? stuck.where : schedule_.where,
             std::string("'") + nameOf(property) + "' is unknown: " + stuck.reason, hint}};
  }

  const ir::Schedule &schedule_;
  const eval::Flow &flow_;
  const Deadline deadline_;
  Report report_;
  Prover &prover_;
  Model &model_;
  Refuter refuter_;
  std::map<Property, Attempt> attempts_;
  /// What would bring the schedule within reach of bounded::prove.
  std::string boundedHint_;
};

Report verifyPlain(const ir::Schedule &schedule, const Options &options) {
  // Shared work would leave its obligations out.
  Models own;
  Models &models = options.models && !options.keepObligations ? *options.models : own;
  return Verifier(models.of(schedule, Deadline::never()), options).verify();
}

Report verifyBy(const ir::Schedule &schedule, Options options, const Deadline &deadline) {
  if (const auto wider = schedule.isWrapper() ? std::nullopt : withFewerRequirements(schedule)) {
    const Options brief{deadline.share(widerShare).secondsLeft(), options.keepObligations,
                        options.models};
    if (Report report = verifyPlain(*wider, brief); report.status() == ExitStatus::Done)
      return report;
  }
  options.timeoutSeconds = deadline.secondsLeft();
  return schedule.isWrapper() ? verifyWrapper(schedule, options) : verifyPlain(schedule, options);
}

} // namespace

Report verifySchedule(const ir::Schedule &schedule, const Options &options) {
  const TimeLimit limit(options.timeoutSeconds);
  const Deadline deadline(options.timeoutSeconds);
  if (schedule.isOperation())
    return verifyOperation(schedule, options);
  const std::optional<std::string> doubt =
      checkRequirements(schedule, deadline.share(requirementsShare));
  Report report = verifyBy(schedule, options, deadline);
  for (Outcome &outcome : report.outcomes)
    if (doubt && outcome.verdict == Verdict::Proved)
      outcome = {outcome.property,
                 Verdict::Unknown,
                 {schedule.where,
                  quote(nameOf(outcome.property)) +
                      " is unknown: no input was found that meets 'requires', since " + *doubt,
                  "simplify its conditions, or give it more time with --timeout"}};
  return report;
}

} // namespace atomc::verify
