#include "verify/operations/operation.h"

#include "curves/curve_file.h"
#include "ir/claims.h"
#include "ir/operation.h"
#include "support/wording.h"
#include "verify/operations/proof.h"
#include "verify/operations/witness.h"
#include "verify/wrapper.h"

// As with a wrapper, each callee meets its contract, and the operation's own code is right if every
// call gives the power. That code has no branch, and the length of each call follows from sizes
// alone, so `uniform` asks nothing more than the callees' proofs.

namespace atomc::verify {
namespace {

/// Of the time that is left: for the first runs, the callees' proofs, and the operation's own.
constexpr double samplingShare = 0.25;
constexpr double operationCalleeShare = 0.8;
constexpr double operationProofShare = 0.7;

} // namespace

Report verifyOperation(const ir::Schedule &schedule, const Options &options) {
  using enum ir::Property;
  const Deadline deadline(options.timeoutSeconds);
  const std::optional<std::string> &name = schedule.operation->curve;
  const std::optional<curves::Curve> named = name ? curves::findNamedCurve(*name) : std::nullopt;
  const curves::Curve *curve = named ? &*named : nullptr;

  operations::WitnessSearch search(schedule, curve);
  search.sample(deadline.share(samplingShare));
  Report report;
  CalleeWitnesses unused;
  std::map<ir::Property, Diagnostic> doubts =
      verifyCallees(schedule, options, deadline.share(operationCalleeShare), report, unused);

  const auto doubt = [&](ir::Property property, const Stuck &stuck) {
    doubts.emplace(
        property, Diagnostic{stuck.where.file ? stuck.where : schedule.where,
                             quote(nameOf(property)) + " is unknown: " + stuck.reason,
                             !stuck.hint.empty()
                                 ? stuck.hint
                                 : "no counterexample was found either; docs/operation-language.md "
                                   "says what can be proved"});
  };
  const auto isOpen = [&](ir::Property property) { return !search.found().contains(property); };
  operations::Findings findings;
  if (search.samples().empty()) {
    findings.safe = findings.correct = search.explainLack();
    doubt(Uniform, search.explainLack());
  } else if (isOpen(Safe)) {
    Prover prover(deadline.share(operationProofShare),
                  options.keepObligations ? &report.obligations : nullptr);
    try {
      findings = operations::prove(schedule, curve, search.samples(), isOpen(Correct), prover);
    } catch (const GaveUp &reason) {
      findings.safe = findings.correct = Stuck{
          {}, reason.what(), prover.deadline().passed() ? "give it more time with --timeout" : ""};
    }
  }
  if (findings.safe)
    doubt(Safe, *findings.safe);
  if (findings.correct)
    doubt(Correct, *findings.correct);
  if (doubts.contains(Safe))
    doubt(Correct, {{}, "it rests on 'safe', which is not proved", "see to 'safe' first"});
  if (findings.safe || findings.correct)
    search.search({findings.safe ? Safe : Correct}, deadline);

  for (const ir::Property property : ir::claimsOf(schedule)) {
    if (const auto refuted = search.found().find(property); refuted != search.found().end())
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
