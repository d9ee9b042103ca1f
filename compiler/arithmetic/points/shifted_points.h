#pragma once

#include "arithmetic/points/field_calls.h"
#include "arithmetic/points/pairing.h"

namespace atomc::arithmetic {

/// Gives a layer of shifted points its `mul` and its `sqr`, and the steps that they take.
void addShiftedSteps(Layer &layer, Storage &storage, const ShiftedPrograms &programs);

} // namespace atomc::arithmetic
