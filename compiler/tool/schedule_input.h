#pragma once

#include "sema/sema.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::tool {

/// How a command gets its schedules. Owns the `-D NAME=VALUE` option.
class ScheduleInput {
public:
  explicit ScheduleInput(llvm::cl::SubCommand &subcommand);

  /// Reads a file or, if there is none of that name, a library schedule. Throws Error.
  ir::Schedule load(const std::string &fileOrLibraryName) const;
  /// The same for several, where a `-D` need only name a `const` of one of them.
  std::vector<ir::Schedule> loadAll(const std::vector<std::string> &filesOrLibraryNames) const;

  /// The `-D` options. The last one for a name counts.
  sema::Definitions definitions() const;

private:
  llvm::cl::list<std::string> definitions_;
};

} // namespace atomc::tool
