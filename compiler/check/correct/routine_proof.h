#pragma once

#include "check/correct/algebra/prover.h"
#include "check/correct/cases.h"

namespace atomc::audit::exact {

/// A routine with the lengths and the null pointers of some calls.
using Use = std::pair<Callee *, Shape>;

/// The routines whose contracts stand in for their calls, by their addresses.
using StandIns = std::map<std::uint32_t, Callee *>;

struct RoutineProof {
  /// Why it is not proved; empty if it is.
  std::string gap;
  /// Whether the code itself could not be followed to its end.
  bool stopped = false;
  /// The contracts that it rests on.
  std::set<Use> uses;
  /// Those of an inner routine that is proved.
  std::optional<Effects> effects;
};

/// Proves that a routine keeps its contract, for all operands and wherever they lie.
///
/// The code is run on terms, and a run assumes nothing of the numbers. So whatever they are, the
/// routine is harmless: it returns, keeps the ABI and writes only its outputs. In each case of its
/// control it also gives what `always` says. Only the algebra that follows assumes all of `needs`.
RoutineProof proveRoutine(ExactDomain &core, Oracle &oracle, const Use &use,
                          const StandIns &kernels);

/// Proves only that it is harmless, and gives the contracts that this rests on. Throws GaveUp.
std::set<Use> proveHarmless(ExactDomain &core, Oracle &oracle, const Use &use,
                            const StandIns &standIns);

} // namespace atomc::audit::exact
