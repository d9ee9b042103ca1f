#pragma once

#include "ir/schedule.h"
#include "verify/prover.h"
#include "verify/replay.h"

#include <map>

/// A wrapper is proved from what its callees compute, for every length and every random value.
namespace atomc::verify {

/// Verifies the callees too.
Report verifyWrapper(const ir::Schedule &schedule, const Options &options);

/// That no exponent is negative, and no divisor or bound of a draw below 1.
Attempt proveWrapperSigns(const ir::Schedule &wrapper, Prover &prover);

/// That the result is the power, in every commutative monoid in which the assumptions hold and
/// what is inverted is a unit.
Attempt proveWrapperPower(const ir::Schedule &schedule, Prover &prover);

/// Inputs on which a callee was refuted, by the callee's index.
using CalleeWitnesses = std::multimap<unsigned, Witness>;

/// Why each claim is not proved of some callee, of a wrapper or an operation. The obligations are
/// added to the report.
std::map<ir::Property, Diagnostic> verifyCallees(const ir::Schedule &wrapper,
                                                 const Options &options, const Deadline &deadline,
                                                 Report &report, CalleeWitnesses &witnesses);

/// Searches for witnesses, with the callees run by the interpreter.
std::map<ir::Property, Refutation> refuteWrapper(const ir::Schedule &schedule,
                                                 std::set<ir::Property> open,
                                                 const CalleeWitnesses &hints,
                                                 const Deadline &deadline);

} // namespace atomc::verify
