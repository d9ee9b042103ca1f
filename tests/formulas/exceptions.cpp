#include "brute_force.h"

#include "curves/curve_file.h"
#include "frontend/sema/library.h"

namespace atomc::tests {
namespace {

using formulas::Exception;
using formulas::FormulaProof;

const curves::FormulaSet &setNamed(const std::string &name) {
  const auto found = std::ranges::find(formulaSets(), name, &curves::FormulaSet::name);
  if (found == formulaSets().end())
    throw std::logic_error("no formula set " + name);
  return *found;
}

FormulaProof proofOf(const std::string &name, curves::Role role) {
  return formulas::prove(setNamed(name), *setNamed(name).find(role), Deadline::never());
}

TEST(Exceptions, AreThoseThatBruteForceFinds) {
  for (const curves::FormulaSet &set : formulaSets()) {
    const std::vector<FormulaProof> proofs = formulas::prove(set, Deadline::never());
    for (std::size_t i = 0; i < proofs.size(); ++i) {
      ASSERT_EQ(proofs[i].verdict, formulas::Verdict::Proved) << proofs[i].explanation.render();
      // A longer sum is also given the exceptions of the affine law, where it may well be right.
      const auto [m, n] = set.formulas[i].outputs[0].point;
      const bool exactly = std::abs(m) + std::abs(n) <= 2 || set.form == curves::CurveForm::Edwards;
      EXPECT_TRUE(agreesWithBruteForce(set, set.formulas[i], proofs[i], exactly)) << set.name;
    }
  }
}

TEST(Exceptions, BruteForceNoticesOneThatIsMissingOrSpurious) {
  const curves::FormulaSet &set = setNamed("jacobian");
  const curves::Formula &add = *set.find(curves::Role::Add);
  const FormulaProof proof = proofOf("jacobian", curves::Role::Add);
  for (std::size_t i = 0; i < proof.exceptions.size(); ++i) {
    FormulaProof without = proof;
    without.exceptions.erase(without.exceptions.begin() + static_cast<std::ptrdiff_t>(i));
    EXPECT_FALSE(agreesWithBruteForce(set, add, without, false));
  }
  FormulaProof spurious = proof;
  spurious.exceptions.push_back({.cases = ~0U});
  EXPECT_FALSE(agreesWithBruteForce(set, add, spurious, true));
  FormulaProof swapped = proof;
  std::swap(swapped.sameX, swapped.samePoint);
  EXPECT_FALSE(agreesWithBruteForce(set, add, swapped, false));
}

TEST(Exceptions, EveryIncompleteAdditionOfTheLibraryHasGuards) {
  for (const std::string &name : sema::libraryFormulas())
    for (const curves::Role role : {curves::Role::Add, curves::Role::MixedAdd}) {
      if (!setNamed(name).find(role))
        continue;
      const FormulaProof proof = proofOf(name, role);
      const bool needed =
          std::ranges::count(proof.exceptions, Exception::Kind::Equal, &Exception::kind) > 0;
      EXPECT_EQ(proof.sameX && proof.samePoint, needed) << name;
    }
}

TEST(Exceptions, CompletenessDependsOnTheCurveAtHand) {
  const FormulaProof proof = proofOf("complete", curves::Role::Add);
  for (const char *name : {"p192", "p256", "secp256k1"})
    EXPECT_TRUE(exceptionsOn(curves::loadCurve(name), proof).empty()) << name;
  for (const curves::Curve &curve : tinyCurves())
    if (curve.form == curves::CurveForm::Weierstrass) {
      EXPECT_EQ(exceptionsOn(curve, proof).empty(), curve.pointCount() % 2 == 1) << curve.name;
    }
}

TEST(Exceptions, AConditionOnTheConstantsIsTestedOnTheCurve) {
  const FormulaProof proof = proofOf("odd_scales", curves::Role::Negate);
  EXPECT_TRUE(exceptionsOn(curves::loadCurve("p256"), proof).empty());
  const std::vector<Exception> found = exceptionsOn(curves::loadCurve("secp256k1"), proof);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].text, "a = 0");
}

} // namespace
} // namespace atomc::tests
