#pragma once

#include "eval/operation_run.h"
#include "fault/subject.h"

namespace atomc::fault {

/// Judges the bytes of an operation's output by its postconditions. Where they hold `for some`
/// random value, it solves for that, which it can do if there is one and an equation of residues is
/// linear in it. If it cannot, the output counts as wrong.
Validity validateOutput(const eval::SizedOperation &operation, const eval::OperationInputs &inputs,
                        const Bytes &output);

/// Whether the postconditions name a random value, and so allow several outputs.
bool allowsSeveralOutputs(const ir::Schedule &operation);

} // namespace atomc::fault
