#pragma once

#include "driver/job.h"
#include "lower/status.h"
#include "run/loader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// Proves a schedule, compiles it for the sizes of its inputs, and runs that code.
namespace atomc::driver {

/// As openJob, in a form that can be loaded.
Job openRun(const Request &request);

/// Throws Error if the generated function returns one.
run::Execution runOnce(Job &job, run::Loader &loader, const run::Operands &operands);

/// Proves once, and runs `count` lines in any order. A line ends in `done` or `failed`, unless
/// `operandsOf` gives null for it.
void runBatch(Job &job, run::Loader &loader, std::size_t count,
              llvm::function_ref<const run::Operands *(std::size_t)> operandsOf,
              llvm::function_ref<void(std::size_t, const run::Execution &)> done,
              llvm::function_ref<void(std::size_t, const Error &)> failed);

inline bool isInfinity(const run::Execution &execution) {
  return execution.status == static_cast<int>(lower::Status::Infinity);
}

} // namespace atomc::driver
