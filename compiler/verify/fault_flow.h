#pragma once

#include "verify/lockstep.h"

namespace atomc::verify {

/// What becomes of a fault over all the ways that a run may go on.
struct FaultOutcomes {
  /// The result may be wrong, or a `check` or a `fail if` may stop it.
  bool mayBeNoticed = false;
  bool mayGoUnnoticed = false;
};

/// Follows a faulty result through the automaton of a correct schedule.
///
/// Where a schedule only multiplies, a faulty value is the right one times G^c for one unknown G,
/// and the fault is noticed just when c is not 0 in the result or differs across a check. Both the
/// signs of the c and the affine relations among them are followed. Where it also adds, all that is
/// followed is whether a value surely depends on the fault, or surely does not.
class FaultFlow {
public:
  explicit FaultFlow(Model &model);

  /// For a fault in the result of one operation of the transition.
  FaultOutcomes follow(const automaton::Transition &transition, eval::NodeId faulty);

private:
  enum class Sign { Zero, Positive, Negative, Unknown };
  struct Taint {
    Sign sign = Sign::Zero;
    Logarithm power;
  };
  /// The registers that are not Zero.
  using Signs = std::map<unsigned, Sign>;
  struct Arrival {
    automaton::StateId state;
    Signs signs;
    Points powers;

    bool operator<(const Arrival &other) const {
      return std::tie(state, signs, powers) < std::tie(other.state, other.signs, other.powers);
    }
  };
  struct Algebra;

  std::optional<Arrival> cross(const automaton::Transition &transition, const Signs &signs,
                               Relations relations, std::optional<eval::NodeId> faulty,
                               FaultOutcomes &outcomes) const;
  FaultOutcomes explore(const Arrival &start) const;

  const automaton::Automaton &automaton_;
  const Deadline &deadline_;
  bool onlyMultiplies_;
  /// For each transition that a run can take, the nodes that are surely not zero without a fault.
  std::map<const automaton::Transition *, std::vector<bool>> nonZero_;
  std::map<Arrival, FaultOutcomes> explored_;
};

} // namespace atomc::verify
