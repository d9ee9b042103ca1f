#pragma once

#include "emit/package.h"

#include <llvm/Support/JSON.h>

/// What the header and the manifest say of an operation.
namespace atomc::emit {

std::string emitOperationHeader(const ir::Schedule &operation, const Settings &settings,
                                const Interface &interface);

/// What it shows beside the leaks of its callees.
std::vector<std::string> operationLeaks(const ir::Schedule &operation, const Settings &settings);

/// The manifest's members "interface" and "operation".
llvm::json::Object operationInterfaceRecord(const Settings &settings, const Interface &interface);
llvm::json::Object operationRecord(const ir::Schedule &operation, const Settings &settings);

} // namespace atomc::emit
