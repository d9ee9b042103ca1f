#pragma once

#include "transform/pad.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--pad`.
class PadOption {
public:
  explicit PadOption(llvm::cl::SubCommand &subcommand)
      : given_("pad", llvm::cl::desc("Always run the worst-case number of rounds"),
               llvm::cl::sub(subcommand)) {}

  bool given() const { return given_; }
  ir::Schedule apply(const ir::Schedule &schedule, double timeoutSeconds) const {
    return given_ ? transform::pad(schedule, timeoutSeconds) : schedule;
  }

private:
  llvm::cl::opt<bool> given_;
};

} // namespace atomc::tool
