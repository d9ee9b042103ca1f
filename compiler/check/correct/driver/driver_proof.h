#pragma once

#include "check/correct/correct.h"
#include "check/correct/routine_proof.h"
#include "run/simulator/client.h"

namespace atomc::audit::exact {

struct DriverProof {
  /// Why it is not proved; empty if it is.
  std::string gap;
  /// The contracts that it rests on.
  std::set<Use> uses;
  /// An exponent for which the code does not seem to follow the schedule.
  std::optional<mpz_class> suspect;
};

/// Proves that the functions of the header give the schedule's status and result, for every base,
/// exponent and modulus, given the contracts of the `calls`, by their addresses.
DriverProof proveDriver(ExactDomain &core, const Specification &specification,
                        const Vocabulary &vocabulary, const ir::Schedule &schedule,
                        const StandIns &calls, const Deadline &deadline);

/// Runs those functions in the simulator with this exponent, beside the schedule's interpreter.
std::optional<Counterexample> replayDriver(simulator::Client &simulator,
                                           const Specification &specification,
                                           const Vocabulary &vocabulary,
                                           const ir::Schedule &schedule, const mpz_class &exponent);

} // namespace atomc::audit::exact
