#pragma once

#include "emit/code.h"
#include "lower/operation_plan.h"

namespace atomc::emit {

/// For settings that have their curve, their size and their protection.
lower::OperationPlan planOf(const ir::Schedule &operation, const Settings &settings);

/// The schedule that a part is made for: a callee, or an empty one.
const ir::Schedule &scheduleOfPart(const lower::OperationPlan &plan, unsigned part);

/// The parameters of the C function. They have the operation's own names where C allows.
lower::Signature signatureOf(const lower::OperationPlan &plan);

/// All parts as one program and one runtime, so that an operation has the files of any schedule.
Code makeOperationCode(const ir::Schedule &operation, const Settings &settings);

/// As Interface::keys.
std::vector<std::string> keysOf(const ir::Schedule &operation, const lower::Signature &signature);

/// What would make it take less stack.
std::string hintOnStack(const ir::Schedule &operation);

} // namespace atomc::emit
