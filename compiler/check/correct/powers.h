#pragma once

#include "check/correct/routine_proof.h"
#include "curves/field.h"

namespace atomc::audit::exact {

/// Proves a function that only multiplies its one operand, an element of this field. That is how an
/// inverse by Fermat's little theorem is proved. Gives the contracts that it rests on.
std::set<Use> provePower(ExactDomain &core, Oracle &oracle, const Use &use,
                         const StandIns &standIns, const curves::Field &field);

} // namespace atomc::audit::exact
