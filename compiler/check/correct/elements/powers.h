#pragma once

#include "check/correct/routine_proof.h"
#include "curves/field.h"

namespace atomc::audit::exact {

/// Proves a function that only multiplies and inverts: in this field, as an inverse by Fermat's
/// little theorem does, or with none in any commutative group. Gives the contracts that it rests
/// on.
std::set<Use> provePower(ExactDomain &core, Oracle &oracle, const Use &use,
                         const StandIns &standIns, const std::optional<curves::Field> &field);

} // namespace atomc::audit::exact
