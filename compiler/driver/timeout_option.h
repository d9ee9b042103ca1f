#pragma once

#include "support/diagnostic.h"
#include "verify/verify.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--timeout SECONDS`.
class TimeoutOption {
public:
  explicit TimeoutOption(llvm::cl::SubCommand &subcommand)
      : seconds_("timeout", llvm::cl::desc("How long to work on each schedule (default 60)"),
                 llvm::cl::value_desc("SECONDS"), llvm::cl::init(verify::Options().timeoutSeconds),
                 llvm::cl::sub(subcommand)) {}

  double seconds() const {
    if (!(seconds_ > 0))
      throw Error("--timeout is not a positive number", "give it in seconds, as in --timeout 30");
    return seconds_;
  }

private:
  llvm::cl::opt<double> seconds_;
};

} // namespace atomc::tool
