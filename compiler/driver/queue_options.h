#pragma once

#include "analysis/queue_sizer.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// `--queue-size` and `--failure`.
class QueueOptions {
public:
  explicit QueueOptions(llvm::cl::SubCommand &subcommand);

  /// Throws Error for a bad value.
  analysis::QueueRequest read(double timeoutSeconds) const;

private:
  llvm::cl::opt<std::string> size_;
  llvm::cl::opt<std::string> failure_;
};

} // namespace atomc::tool
