#pragma once

#include "cli/command.h"
#include "driver/evaluate.h"

/// What `trace` and `fault` share: each runs a schedule, or a function of an ELF file, on a chip.
namespace atomc::cli {

bool isElfFile(const std::string &path);

struct OperandOptions {
  const Text &modulus;
  const Text &base;
  const Text &point;
  const Text &exponent;
  const Text &order;
};

/// Sets those of the experiment's inputs that are given.
void readBenchOperands(trace::Experiment &experiment, const emit::Settings &settings,
                       const OperandOptions &options, const List &parameters);

/// Adds the target and --param to a function. Throws Error if the command was given an option that
/// only a schedule takes; `own` names those of its own that suit an ELF file too.
driver::TracedFunction readTracedFunction(const cl::SubCommand &subcommand,
                                          const request::Request &request,
                                          driver::TracedFunction traced, const List &parameters,
                                          llvm::ArrayRef<llvm::StringRef> own);

} // namespace atomc::cli
