#pragma once

#include "cli/command.h"
#include "driver/operation_calls.h"

#include <variant>

/// The inputs of an operation, on the command line and in a batch.
namespace atomc::cli {

/// Those of --param.
driver::OperationCalls::Texts readInputOptions(const List &named);

/// A row of a batch, or why it gives no inputs.
using OperationRow = std::variant<eval::OperationInputs, Error>;

/// The columns are the inputs that `given` lacks. Throws Error if a header does not say where each
/// is.
std::vector<OperationRow> readOperationRows(const std::string &path,
                                            const driver::OperationCalls &calls,
                                            const driver::OperationCalls::Texts &given);

} // namespace atomc::cli
