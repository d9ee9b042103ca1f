#include "brute_force.h"

#include "curves/formulas/refute.h"

#include <cstdlib>
#include <map>
#include <random>

namespace atomc::tests {
namespace {

using curves::Formula;
using curves::Step;
using formulas::Verdict;

/// One step does something else, or reads something else.
std::vector<Formula> slipsOf(const Formula &formula, std::minstd_rand &random) {
  std::vector<Formula> mutants;
  for (curves::ValueId id = 0; id < formula.steps.size(); ++id) {
    const Step &step = formula.steps[id];
    const auto mutate = [&]() -> Step & { return mutants.emplace_back(formula).steps[id]; };
    if (step.precomputed || step.operandCount() == 0)
      continue;
    mutate().left = random() % id;
    if (step.operandCount() == 2) {
      mutate().right = random() % id;
      mutate().op = step.op == Step::Op::Add ? Step::Op::Subtract : Step::Op::Add;
    } else {
      mutate().op = step.op == Step::Op::Square ? Step::Op::Negate : Step::Op::Square;
    }
  }
  return mutants;
}

/// The first output is scaled by one of the formula's values. That leaves it the same point except
/// where the value is zero, so these are right, with exceptions that nobody has planned for.
std::vector<Formula> rescalingsOf(const curves::FormulaSet &set, const Formula &formula) {
  std::vector<Formula> mutants;
  for (curves::ValueId scale = 0; set.zIndex() && scale < formula.steps.size(); ++scale) {
    Formula &mutant = mutants.emplace_back(formula);
    for (std::size_t i = 0; i < set.coordinates.size(); ++i)
      for (unsigned power = 0; power < set.coordinates[i].weight; ++power) {
        mutant.steps.push_back({Step::Op::Multiply, mutant.outputs[0].values[i], scale});
        mutant.outputs[0].values[i] = mutant.steps.size() - 1;
      }
  }
  return mutants;
}

struct Tally {
  std::map<Verdict, unsigned> verdicts;

  void check(const curves::Representation &set, const Formula &mutant, const std::string &name) {
    const formulas::FormulaProof proof = formulas::prove(set, mutant, Deadline(300));
    ++verdicts[proof.verdict];
    if (proof.verdict == Verdict::Proved) {
      EXPECT_TRUE(agreesWithBruteForce(set, mutant, proof, false)) << name;
    } else if (proof.verdict == Verdict::Refuted) {
      const formulas::Witness &witness = proof.witness.value();
      EXPECT_FALSE(set.mismatch(witness.curve) || witness.curve.isSingular()) << name;
      for (const curves::Point &point : witness.points)
        EXPECT_TRUE(witness.curve.contains(point)) << name;
      EXPECT_TRUE(formulas::replay(set, mutant, witness.curve, witness.points, witness.inputs));
    }
  }
};

/// One mutant in `stride`, and six times as many in a long run.
bool isSampled(std::minstd_rand &random, unsigned stride) {
  return random() % stride < (std::getenv("ATOMC_LONG_TESTS") ? 6U : 1U);
}

TEST(FormulaMutants, ASlipIsProvedOnlyIfBruteForceAgrees) {
  std::minstd_rand random;
  Tally tally;
  for (const curves::FormulaSet &set : formulaSets())
    for (const Formula &formula : set.formulas)
      for (const Formula &mutant : slipsOf(formula, random))
        if (isSampled(random, 6))
          tally.check(set, mutant, set.name);
  EXPECT_GT(tally.verdicts[Verdict::Refuted], 400U);
  EXPECT_GT(tally.verdicts[Verdict::Proved], 20U);
  EXPECT_EQ(tally.verdicts[Verdict::Unknown], 0U);
}

TEST(FormulaMutants, ARescaledResultHasNoExceptionThatIsNotFound) {
  std::minstd_rand random;
  Tally tally;
  for (const curves::FormulaSet &set : formulaSets())
    for (const Formula &formula : set.formulas)
      for (const Formula &mutant : rescalingsOf(set, formula))
        if (isSampled(random, 24))
          tally.check(set, mutant, set.name);
  EXPECT_GT(tally.verdicts[Verdict::Proved], 40U);
  EXPECT_EQ(tally.verdicts[Verdict::Refuted], 0U);
}

TEST(FormulaMutants, EachRequirementOfTheLibraryIsNeeded) {
  for (const curves::FormulaSet &set : formulaSets()) {
    if (!set.a || !set.find(curves::Role::Double))
      continue;
    curves::Representation general = set;
    general.a.reset();
    EXPECT_EQ(formulas::prove(general, *set.find(curves::Role::Double), Deadline::never()).verdict,
              Verdict::Refuted)
        << set.name;
  }
}

TEST(FormulaMutants, AnotherPointAtInfinityChangesOnlyTheExceptions) {
  Tally tally;
  for (const curves::FormulaSet &set : formulaSets()) {
    if (set.infinity.size() != 3)
      continue;
    curves::Representation other = set;
    other.infinity = {set.infinity[1], 1 - set.infinity[0] * set.infinity[1], 0};
    for (const Formula &formula : set.formulas)
      tally.check(other, formula, set.name);
  }
  EXPECT_GT(tally.verdicts[Verdict::Proved], 30U);
  EXPECT_EQ(tally.verdicts[Verdict::Refuted] + tally.verdicts[Verdict::Unknown], 0U);
}

} // namespace
} // namespace atomc::tests
