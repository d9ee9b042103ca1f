// The search for a proof is not trusted. These spoil what it found, and expect Z3 to object.

#include "schedules.h"
#include "verify/model.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

using automaton::Affine;
using eval::Logarithm;

class PlantedBug : public testing::TestWithParam<const char *> {
protected:
  PlantedBug()
      : schedule(loadSchedule(GetParam())), flow(schedule),
        automaton(automaton::buildAutomaton(flow, Deadline::never())),
        invariants(verify::inferInvariants(automaton, Deadline::never())) {}

  bool isAccepted(const verify::Invariants &claimed) {
    try {
      confirmAutomaton(automaton, prover);
      confirmInvariants(automaton, claimed, prover);
      return true;
    } catch (const GaveUp &) {
      return false;
    }
  }

  ir::Schedule schedule;
  eval::Flow flow;
  automaton::Automaton automaton;
  verify::Invariants invariants;
  verify::Prover prover{Deadline::never(), nullptr};
};

TEST_P(PlantedBug, NoneIsAccepted) {
  EXPECT_TRUE(isAccepted(invariants));
}

TEST_P(PlantedBug, InAnyCoefficient) {
  ASSERT_FALSE(invariants.back()->registers.empty());
  for (const auto &[cell, shape] : invariants.back()->registers)
    for (const auto &[monomial, coefficient] : shape.terms) {
      verify::Invariants spoilt = invariants;
      spoilt.back()->registers[cell].add(monomial, coefficient);
      EXPECT_FALSE(isAccepted(spoilt)) << "register " << cell;
    }
}

TEST_P(PlantedBug, InAnyRelation) {
  const std::map<unsigned, Logarithm> &solved = invariants.back()->relations.solved();
  ASSERT_FALSE(solved.empty());
  for (const auto &[spoiltCoordinate, unused] : solved) {
    verify::Invariants spoilt = invariants;
    spoilt.back()->relations = {};
    for (const auto &[coordinate, form] : solved)
      spoilt.back()->relations.constrain(Logarithm::variable(coordinate) - form -
                                         int{coordinate == spoiltCoordinate});
    EXPECT_FALSE(isAccepted(spoilt)) << "coordinate " << spoiltCoordinate;
  }
}

TEST_P(PlantedBug, AStateTakenToBeUnreachable) {
  invariants.back().reset();
  EXPECT_FALSE(isAccepted(invariants));
}

TEST_P(PlantedBug, AnAssumptionAtTheStart) {
  invariants.front()->relations.constrain(Logarithm::variable(automaton::Ghost::Exponent));
  EXPECT_FALSE(isAccepted(invariants));
}

TEST_P(PlantedBug, BoundsThatLeaveRunsOut) {
  automaton::State &state = automaton.states.back();
  automaton::RangeCache ranges;
  state.bounds = {};
  state.bounds.absorb(automaton.directions.at(state.control.step),
                      {.arrival = std::vector<Affine>(state.symbolCount(), 1)}, ranges);
  EXPECT_FALSE(isAccepted(invariants));
}

TEST_P(PlantedBug, APathRuledOutWrongly) {
  automaton::State &state = automaton.states.back();
  state.lemmas.insert(automaton::Lemma::empty(state.transitions.front().guard));
  EXPECT_FALSE(isAccepted(invariants));
}

INSTANTIATE_TEST_SUITE_P(Verifier, PlantedBug,
                         testing::Values("schedules/modexp/square_always_rtl.sched",
                                         "tests/lit/Inputs/cases/proved/atomic_rtl_naf.sched"));

TEST(Solver, TakesNoHypothesisForAnIdentity) {
  // Over the reals x * x = 0 gives x = 0, which is false modulo 9.
  smt::Script script(smt::Script::Logic::PolynomialIdentities, "");
  EXPECT_THROW(script.assume("(= (* x x) 0.0)"), std::logic_error);
}

TEST(Solver, GivesUpAfterItsDeadline) {
  smt::Script script(smt::Script::Logic::LinearIntegers, "");
  script.claim("true");
  EXPECT_TRUE(smt::Solver().proves(script, Deadline::never()));
  EXPECT_THROW(smt::Solver().proves(script, Deadline(-1)), GaveUp);
}

} // namespace
} // namespace atomc::test
