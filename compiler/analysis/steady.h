#pragma once

#include "analysis/cost.h"
#include "automaton/graph.h"

/// The automaton in the middle of a long random exponent, where it is a Markov chain.
namespace atomc::analysis {

struct SteadyEdge : automaton::Edge {
  /// That a run at the source takes it.
  mpq_class probability;
  /// How many bits the cursor passes, over the share of the exponent that its part has.
  mpq_class advance;
};

/// Where along a part the chain is read: near its middle, but not on it, where a schedule may turn.
constexpr unsigned middlePercent = 47;

/// The transitions that can be taken far from both ends of the exponent, with the cursor at
/// `percent` of its part.
std::vector<SteadyEdge> steadyEdges(const automaton::Automaton &automaton,
                                    unsigned percent = middlePercent);

/// Operations for each bit, as the exponent grows long.
struct CostPerBit {
  /// For a random exponent.
  Counts expected;
  /// For the repeating bit patterns that cost least and most.
  Counts best;
  Counts worst;
};

/// Throws GaveUp if the cost is not one constant for each bit.
CostPerBit costPerBit(const automaton::Automaton &automaton, const Weights &weights,
                      const Deadline &deadline);

/// For the repeating bit pattern that keeps an outermost loop longest. Throws GaveUp.
mpq_class mostRoundsPerBit(const automaton::Automaton &automaton, const ir::Stmt &loop,
                           const Deadline &deadline);

} // namespace atomc::analysis
