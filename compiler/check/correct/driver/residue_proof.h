#pragma once

#include "check/correct/routine_proof.h"

namespace atomc::audit::exact {

/// Proves that one of the `otherFunctions` gives the status and the result of its
/// ir::ResidueFunction for all operands, given the contracts of the `calls`. Gives those that it
/// rests on, or throws GaveUp.
std::set<Use> proveResidueFunction(ExactDomain &core, const Specification &specification,
                                   const Vocabulary &vocabulary, const StandIns &calls,
                                   const std::string &symbol);

} // namespace atomc::audit::exact
