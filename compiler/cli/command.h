#pragma once

#include "support/diagnostic.h"

#include <llvm/Support/CommandLine.h>

#include <memory>

namespace atomc::tool {

/// One `atomc` command. Its options are members, registered with `llvm::cl::sub(subcommand)`.
class Command {
public:
  Command(llvm::StringRef name, llvm::StringRef description) : subcommand(name, description) {}
  virtual ~Command() = default;

  bool chosen() const { return static_cast<bool>(subcommand); }
  /// Does the work, or throws Error.
  virtual ExitStatus run() = 0;

protected:
  llvm::cl::SubCommand subcommand;
};

} // namespace atomc::tool
