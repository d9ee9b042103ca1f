// Holds the verifier's verdicts against brute force, on schedules with one thing changed.

#include "brute_force.h"
#include "ir/printer.h"
#include "ir/requirements.h"
#include "mutate.h"
#include "schedules.h"
#include "verify/properties.h"

#include <gtest/gtest.h>

#include <random>

namespace atomc::test {
namespace {

using ir::Property;
using verify::Verdict;

TEST(Mutants, EveryOneEntryChangeOfThePapersMatricesIsDecided) {
  std::map<ExitStatus, unsigned> counts;
  for (const std::string name : {"ltr", "rtl", "parallel"}) {
    const ir::Schedule original = loadSchedule("schedules/modexp/square_always_" + name + ".sched");
    mpz_class largest;
    for (const ir::Variable &variable : original.variables)
      for (const mpz_class &entry : variable.entries)
        largest = std::max(largest, entry);
    for (ir::VariableId id = 0; id < original.variables.size(); ++id)
      for (std::size_t at = 0; at < original.variables[id].entries.size(); ++at)
        for (mpz_class value = 0; value <= largest; ++value) {
          if (value == original.variables[id].entries[at])
            continue;
          ir::Schedule mutant = original;
          mutant.variables[id].entries[at] = value;
          const verify::Report report = verify::verifySchedule(mutant, {.timeoutSeconds = 600});
          ++counts[report.status()];
          for (const verify::Outcome &outcome : report.outcomes)
            EXPECT_NE(outcome.verdict, Verdict::Unknown) << ir::print(mutant);
          if (report.status() == ExitStatus::Done) {
            EXPECT_TRUE(BruteForce(mutant, 7, false).broken.empty()) << ir::print(mutant);
          }
        }
  }
  EXPECT_EQ(counts,
            (std::map<ExitStatus, unsigned>{{ExitStatus::Done, 39}, {ExitStatus::Failed, 397}}));
}

TEST(Mutants, FaultInjectionAgreesWithEveryVerdictInTheLibrary) {
  std::set<std::string> immune;
  for (ir::Schedule &schedule : loadFolder("schedules/modexp")) {
    // The brute force compares runs with different exponents, which only a secret one must hide.
    if (ir::hasPublicExponent(schedule))
      continue;
    schedule.resists = {{Property::SafeErrors}};
    const Verdict verdict =
        verify::verifySchedule(schedule, {.timeoutSeconds = 600}).outcomes.back().verdict;
    const bool broken = BruteForce(schedule, 6, true).broken.contains(Property::SafeErrors);
    EXPECT_EQ(verdict, broken ? Verdict::Refuted : Verdict::Proved) << schedule.name;
    if (!broken)
      immune.insert(schedule.name);
  }
  EXPECT_EQ(immune, (std::set<std::string>{"boscher_rtl", "checked_ladder", "multiply_always"}));
}

/// What the proofs alone establish, with no search for a witness before them.
std::set<Property> provedOf(const ir::Schedule &schedule) {
  const eval::Flow flow(schedule);
  verify::Prover prover(Deadline(2), nullptr);
  verify::Model model(flow, prover);
  std::set<Property> proved;
  const auto attempt = [&](Property property, auto prove) {
    return !prove(model) && proved.insert(property).second;
  };
  try {
    if (!attempt(Property::Safe, verify::proveSafe))
      return proved;
    const bool correct = attempt(Property::Correct, verify::proveCorrect);
    if (attempt(Property::Uniform, verify::proveUniform)) {
      attempt(Property::SquareDistinguisher, verify::proveSquareDistinguisher);
      if (correct)
        attempt(Property::SafeErrors, verify::proveSafeErrors);
    }
  } catch (const GaveUp &) {
    return proved;
  }
  return proved;
}

TEST(Mutants, OtherDummyOperandsAreProvedLiveOnlyIfFaultInjectionAgrees) {
  const ir::Schedule original = loadSchedule("tests/verifier/live_dummies.sched");
  const unsigned columns = original.variables[0].dimensions[1];
  std::mt19937 random(2011);
  std::set<std::vector<mpz_class>> seen;
  std::map<bool, unsigned> verdicts;
  for (unsigned round = 0; round < 20000; ++round) {
    ir::Schedule mutant = original;
    std::vector<mpz_class> &entries = mutant.variables[0].entries;
    const unsigned row = random() % (entries.size() / columns);
    // The last two columns steer the loop, and the others name one of four registers.
    for (unsigned changes = round % 4; changes > 0; --changes)
      entries[row * columns + random() % (columns - 2)] = random() % 4;
    if (!seen.insert(entries).second ||
        BruteForce(mutant, 3, false).broken.contains(Property::Correct))
      continue;
    const bool proved = provedOf(mutant).contains(Property::SafeErrors);
    ++verdicts[proved];
    EXPECT_FALSE(proved && BruteForce(mutant, 5, true).broken.contains(Property::SafeErrors))
        << ir::print(mutant);
  }
  EXPECT_GT(verdicts[true], 1U);
  EXPECT_GT(verdicts[false], 5U);
}

TEST(Mutants, NoProofDisagreesWithBruteForce) {
  std::vector<ir::Schedule> originals;
  for (const char *folder : {"schedules/modexp", "schedules/leaky", "tests/lit/Inputs/cases/proved",
                             "tests/lit/verify/proved"})
    // This brute force computes modulo a number. That of point_mutants.cpp computes on curves.
    // It also takes every exponent to be secret.
    for (ir::Schedule &schedule : loadFolder(folder))
      if (!schedule.points && !ir::hasPublicExponent(schedule))
        originals.push_back(std::move(schedule));

  std::mt19937 random(2011);
  std::map<Property, unsigned> proofs;
  std::map<Property, unsigned> breaks;
  const std::size_t count = originals.size() * (std::getenv("ATOMC_LONG_TESTS") ? 30 : 2);
  for (std::size_t round = 0; round < count; ++round) {
    ir::Schedule mutant = originals[round % originals.size()];
    mutant.resists = {{Property::SquareDistinguisher}};
    mutate(mutant, random);
    const std::set<Property> proved = provedOf(mutant);
    for (const Property property : proved)
      ++proofs[property];
    if (proved.empty())
      continue;
    for (const Property property :
         BruteForce(mutant, 6, proved.contains(Property::SafeErrors)).broken) {
      ++breaks[property];
      EXPECT_FALSE(proved.contains(property)) << nameOf(property) << '\n' << ir::print(mutant);
    }
  }
  // The comparison means something only if both sides often have a say.
  for (const Property property :
       {Property::Correct, Property::Uniform, Property::SquareDistinguisher}) {
    EXPECT_GT(proofs[property], 5U) << nameOf(property);
    EXPECT_GT(breaks[property], 5U) << nameOf(property);
  }
}

} // namespace
} // namespace atomc::test
