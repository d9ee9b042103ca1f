#include "verify/wrapper.h"

#include "ir/claims.h"
#include "ir/printer.h"
#include "ir/walk.h"
#include "support/wording.h"

#include <set>
#include <tuple>

// A wrapper is proved in two parts: each callee meets its contract for every length and every
// exponent that it admits, and the wrapper's own code is right if every call gives the power. A
// claim that is not proved of some callee is not proved of the wrapper.
//
// - `safe` adds that no exponent is negative and no divisor below 1. That each callee admits its
//   exponent is settled when the wrapper is read and sized (sema::settleCalls, eval::sizeWrapper).
// - `correct` treats a call as a power and '/' as a division, so it needs `safe`.
// - `uniform` adds nothing: the wrapper has no branch, and the length of each call follows from
//   public lengths alone. It takes on the leaks that its callees declare.
//
// The search for witnesses is not trusted. It can only turn `unknown` into `refuted`, on an input
// that it has run.

namespace atomc::verify {
namespace {

/// The shares of the time for the callees' proofs, and then for the wrapper's own.
constexpr double calleeShare = 0.8;
constexpr double ownShare = 0.5;

/// Whether `correct` says more of a schedule than what its result is.
bool claimsBesideResult(const ir::Schedule &schedule) {
  bool claims = false;
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    claims |= stmt.kind == ir::Stmt::Kind::Check || !stmt.invariants.empty();
  });
  return claims;
}

/// What is to be proved of a callee. Of a procedure, the result is assumed and nothing else is. A
/// `fail if 1` at its end excuses just that: its checks and invariants must still hold.
ir::Schedule contractOf(const ir::Callee &callee) {
  assert(!callee.schedule.isWrapper());
  ir::Schedule contract = callee.schedule;
  contract.resists.clear();
  if (callee.isProcedure() && claimsBesideResult(contract)) {
    const SourceRange where = contract.body.back().where;
    contract.mayFail = true;
    contract.body.insert(
        std::prev(contract.body.end()),
        {.kind = ir::Stmt::Kind::FailIf, .values = {{.value = 1, .where = where}}, .where = where});
  }
  return contract;
}

} // namespace

std::map<ir::Property, Diagnostic> verifyCallees(const ir::Schedule &wrapper,
                                                 const Options &options, const Deadline &deadline,
                                                 Report &report, CalleeWitnesses &witnesses) {
  std::map<ir::Property, Diagnostic> doubts;
  // The same source with the same constants is the same schedule, unless it was rewritten.
  std::set<std::tuple<const SourceFile *, std::map<std::string, mpz_class>, bool, std::string>>
      verified;
  for (unsigned index = 0; index < wrapper.callees.size(); ++index) {
    const ir::Callee &callee = wrapper.callees[index];
    const ir::Schedule plain = contractOf(callee);
    if (!verified
             .emplace(plain.source.get(), callee.definitions, callee.isProcedure(),
                      ir::print(plain))
             .second)
      continue;
    Options own = options;
    own.timeoutSeconds = std::max(deadline.secondsLeft(), 0.001);
    Report inner = verifySchedule(plain, own);
    std::ranges::move(inner.obligations, std::back_inserter(report.obligations));
    const bool correctIsAssumed = callee.isProcedure() && !claimsBesideResult(plain);
    for (Outcome &outcome : inner.outcomes) {
      if (outcome.verdict == Verdict::Proved ||
          (correctIsAssumed && outcome.property == ir::Property::Correct))
        continue;
      if (outcome.witness)
        witnesses.emplace(index, *outcome.witness);
      outcome.explanation.notes.push_back("so " + quote(nameOf(outcome.property)) + " is " +
                                          nameOf(outcome.verdict) + " of the callee " +
                                          quote(plain.name) + ", and unknown of its " +
                                          (wrapper.isOperation() ? "caller" : "wrapper"));
      doubts.emplace(outcome.property, std::move(outcome.explanation));
    }
  }
  return doubts;
}

Report verifyWrapper(const ir::Schedule &schedule, const Options &options) {
  assert(schedule.isWrapper() && schedule.resists.empty());
  const Deadline deadline(options.timeoutSeconds);
  Report report;
  CalleeWitnesses witnesses;
  std::map<ir::Property, Diagnostic> doubts =
      verifyCallees(schedule, options, deadline.share(calleeShare), report, witnesses);

  Prover prover(deadline.share(ownShare), options.keepObligations ? &report.obligations : nullptr);
  const auto attempt = [&](ir::Property property, const std::function<Attempt()> &prove) {
    Attempt stuck;
    try {
      stuck = doubts.contains(property) ? std::nullopt : prove();
    } catch (const GaveUp &reason) {
      stuck = Stuck{{}, reason.what(), reason.hint()};
    }
    if (stuck)
      doubts[property] = {
          stuck->where.file ? stuck->where : schedule.where,
          quote(nameOf(property)) + " is unknown: " + stuck->reason,
          !stuck->hint.empty()
              ? stuck->hint
              : "no counterexample was found either; docs/blinding.md says what can be "
                "proved of a wrapper"};
  };
  attempt(ir::Property::Safe, [&] { return proveWrapperSigns(schedule, prover); });
  attempt(ir::Property::Correct, [&]() -> Attempt {
    if (doubts.contains(ir::Property::Safe))
      return Stuck{{}, "it rests on 'safe', which is not proved", "see to 'safe' first"};
    return proveWrapperPower(schedule, prover);
  });

  std::set<ir::Property> open;
  for (const auto &[property, doubt] : doubts)
    open.insert(property);
  const std::map<ir::Property, Refutation> found =
      refuteWrapper(schedule, open, witnesses, deadline);
  for (const ir::Property property : ir::claimsOf(schedule)) {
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
