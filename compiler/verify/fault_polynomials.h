#pragma once

#include "automaton/liveness.h"
#include "verify/model.h"

namespace atomc::verify {

/// Follows a fault through sums, where its signs are lost, as exact polynomials in the faulty value
/// F. Whenever one register alone depends on F, and surely does, that register becomes the new F: a
/// polynomial that is not constant in it is not constant in the old one either. The schedule must
/// be correct, so that every run ends.
class FaultPolynomials {
public:
  explicit FaultPolynomials(Model &model);

  /// Whether a fault in the operation surely spoils the result or a check, however the run goes on.
  bool isAlwaysNoticed(const automaton::Transition &transition, eval::NodeId faulty);

private:
  /// A state, and the one register that is faulty in it.
  using TaintedRegister = std::pair<automaton::StateId, unsigned>;

  /// What is found on the ways from one fault.
  struct Spread {
    std::set<TaintedRegister> tainted;
    unsigned crossings = 0;
  };

  /// Whether every way on notices the fault or hands it to a tainted register. An absent register
  /// may hold anything.
  bool cross(const automaton::Transition &transition, const Shapes &registers,
             std::optional<eval::NodeId> faulty, Spread &spread) const;
  const std::optional<std::set<TaintedRegister>> &taintedAfter(const TaintedRegister &faulty);

  const automaton::Automaton &automaton_;
  const Deadline &deadline_;
  /// For each transition that a run can take, the registers that are known before it.
  std::map<const automaton::Transition *, Shapes> inputs_;
  automaton::Liveness needed_;
  std::map<TaintedRegister, std::optional<std::set<TaintedRegister>>> followed_;
};

} // namespace atomc::verify
