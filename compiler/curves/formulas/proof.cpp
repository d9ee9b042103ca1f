#include "curves/formulas/proof.h"

#include "curves/formulas/exceptions.h"
#include "curves/formulas/refute.h"
#include "smt/solver.h"
#include "support/watchdog.h"

#include <algorithm>

namespace atomc::formulas {
namespace {

class FormulaProver {
public:
  FormulaProver(const curves::Representation &representation, const curves::Formula &formula,
                const Deadline &deadline)
      : formula_(formula), deadline_(deadline), family_(representation, rootDepthOf(formula)),
        exceptions_(representation, formula) {}

  /// The regions cover all inputs, and one that is not shown to be right or empty becomes an
  /// exception. So the proof stands once Z3 has confirmed its obligations.
  std::optional<FormulaProof> search() {
    if (family_.form() == curves::CurveForm::Edwards)
      proof_.obligations.push_back(family_.completenessCertificate());
    for (const Region &region : Region::covering(family_.form(), formula_.freePoints()))
      if (!settle(region))
        return std::nullopt;
    proof_.exceptions = exceptions_.summary();
    if (std::ranges::any_of(proof_.exceptions, [](const Exception &exception) {
          return exception.kind == Exception::Kind::Equal ||
                 exception.kind == Exception::Kind::Opposite;
        }))
      findGuards();
    return std::move(proof_);
  }

private:
  /// A Finite point whose order may be what keeps the region from being right throughout.
  static std::optional<unsigned> pointToSplitOn(const Region &region, const RegionProof &proof) {
    for (unsigned point = 0; point < 2; ++point) {
      const curves::Combination itself{point == 0, point == 1};
      if (region.places[point] == Place::Finite &&
          (proof.outcome == RegionProof::Outcome::Wrong ||
           std::ranges::count(proof.doubts, itself, &RegionProof::Doubt::orderTwo) > 0))
        return point;
    }
    return std::nullopt;
  }

  /// False if the generic case is not right: the formula is then wrong, not exceptional.
  bool settle(const Region &region) {
    RegionProof proof = RegionRun(family_, formula_, region, deadline_).prove();
    if (proof.outcome != RegionProof::Outcome::Right &&
        (region.cases() & Region::generic(formula_.freePoints()).cases()) != 0)
      return false;
    if (const std::optional<unsigned> point = pointToSplitOn(region, proof))
      return std::ranges::all_of(region.split(*point),
                                 [&](const Region &part) { return settle(part); });
    exceptions_.record(region, proof);
    if (proof.script)
      proof_.obligations.push_back(std::move(*proof.script));
    return true;
  }

  /// These three regions hold all pairs of finite points. A step is a guard only by identities that
  /// go to Z3 with the others.
  void findGuards() {
    using enum Place;
    RegionRun unrelated(family_, formula_, {{Finite, Finite}}, deadline_);
    RegionRun equal(family_, formula_, {{Finite, Finite}, Kinship::Equal}, deadline_);
    RegionRun opposite(family_, formula_, {{Ordinary, Ordinary}, Kinship::Opposite}, deadline_);
    if (!unrelated.runWithoutInverses() || !equal.runWithoutInverses() ||
        !opposite.runWithoutInverses())
      return;
    for (curves::ValueId step = 0;
         step < formula_.steps.size() && !(proof_.sameX && proof_.samePoint); ++step) {
      if (!equal.isZero(step))
        continue;
      if (!proof_.sameX && opposite.isZero(step) && unrelated.isNeverZero(step))
        proof_.sameX = step;
      else if (!proof_.samePoint && opposite.isNeverZero(step))
        proof_.samePoint = step;
    }
    for (RegionRun *run : {&unrelated, &equal, &opposite})
      proof_.obligations.push_back(run->script());
  }

  const curves::Formula &formula_;
  const Deadline &deadline_;
  CurveFamily family_;
  ExceptionList exceptions_;
  FormulaProof proof_;
};

FormulaProof proveWith(smt::Solver &solver, const curves::Representation &representation,
                       const curves::Formula &formula, const Deadline &deadline) {
  std::string obstacle = "it does not match the addition law, but no small curve shows that";
  bool genericCaseFails = false;
  try {
    std::optional<FormulaProof> proof = FormulaProver(representation, formula, deadline).search();
    genericCaseFails = !proof;
    if (proof) {
      std::erase_if(proof->obligations, std::mem_fn(&smt::Script::claimsNothing));
      for (const smt::Script &script : proof->obligations)
        if (!solver.proves(script, deadline))
          throw GaveUp("Z3 did not confirm the identities for " + script.title());
      proof->verdict = Verdict::Proved;
      return std::move(*proof);
    }
  } catch (const GaveUp &reason) {
    obstacle = reason.what();
  }

  FormulaProof failure;
  failure.witness = findWitness(representation, formula, genericCaseFails);
  if (failure.witness) {
    failure.verdict = Verdict::Refuted;
    failure.explanation = explain(*failure.witness, representation, formula);
  } else {
    failure.explanation = {formula.where,
                           "'" + formula.name + "' is neither proved nor refuted: " + obstacle,
                           "split it into smaller formulas, or raise --timeout",
                           {},
                           Severity::Warning};
  }
  return failure;
}

} // namespace

FormulaProof prove(const curves::Representation &representation, const curves::Formula &formula,
                   const Deadline &deadline) {
  const TimeLimit limit(std::max(deadline.secondsLeft(), 0.0));
  smt::Solver solver;
  return proveWith(solver, representation, formula, deadline);
}

std::vector<FormulaProof> prove(const curves::FormulaSet &set, const Deadline &deadline) {
  const TimeLimit limit(std::max(deadline.secondsLeft(), 0.0));
  smt::Solver solver;
  std::vector<FormulaProof> proofs;
  proofs.reserve(set.formulas.size());
  for (const curves::Formula &formula : set.formulas)
    proofs.push_back(proveWith(solver, set, formula, deadline));
  return proofs;
}

} // namespace atomc::formulas
