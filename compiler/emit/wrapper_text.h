#pragma once

#include "emit/settings.h"

#include <llvm/Support/JSON.h>

/// What the header and the manifest say of a wrapper.
namespace atomc::emit {

/// One sentence for each call, and for each further parameter.
std::vector<std::string> wrapperFacts(const ir::Schedule &wrapper, const Settings &settings);

/// What the arithmetic on scalars shows under `--protect power`.
std::vector<std::string> wrapperLeaks(const ir::Schedule &schedule, const Settings &settings);

/// What the proofs assume and nothing tests.
std::vector<std::string> wrapperAssumptions(const Settings &settings);

/// The macro for a further parameter's length in bytes, less the function's prefix.
std::string bytesMacroOf(const lower::Parameter &parameter);

llvm::json::Object wrapperRecord(const ir::Schedule &wrapper, const Settings &settings);
// The parts of that record which an operation has too.
llvm::json::Object callRecord(const ir::Schedule &wrapper, ir::VariableId call, unsigned length);
llvm::json::Object calleeRecords(const ir::Schedule &wrapper, const Settings &settings);

/// What the function gives, in the names of its prototype, such as `base ** exponent * h ** b`.
std::string describePowers(const ir::Schedule &schedule, const Settings &settings);

/// For the manifest: the further parameters that the caller passes.
llvm::json::Array parameterRecords(const Settings &settings);

} // namespace atomc::emit
