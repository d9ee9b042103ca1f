#pragma once

#include "frontend/sema/formulas.h"

#include <llvm/Support/CommandLine.h>

#include <variant>

namespace atomc::tool {

/// Reads a file or, if there is none of that name, one of the library. If that has none either, the
/// Error says that it lacks such a `what`, and offers the `known` names.
std::shared_ptr<const SourceFile> findSource(const std::string &name, const std::string &what,
                                             const std::vector<std::string> &known);

/// How a command gets its schedules. Owns the `-D NAME=VALUE` option.
class ScheduleInput {
public:
  explicit ScheduleInput(llvm::cl::SubCommand &subcommand);

  /// Reads a file or, if there is none of that name, a library schedule. Throws Error.
  ir::Schedule load(const std::string &fileOrLibraryName) const;
  /// The same for several, where a `-D` need only name a `const` of one of them.
  std::vector<ir::Schedule> loadAll(const std::vector<std::string> &filesOrLibraryNames) const;
  /// The same, where any of them may be a formula set.
  std::vector<std::variant<ir::Schedule, curves::FormulaSet>>
  loadWithFormulas(const std::vector<std::string> &filesOrLibraryNames) const;

  /// The `-D` options that give numbers. The last one for a name counts.
  sema::Definitions definitions() const;
  /// The files that the other `-D` options named, once a schedule has been loaded.
  const std::map<std::string, std::shared_ptr<const SourceFile>> &chosen() const { return chosen_; }

private:
  /// The last value of each name.
  std::map<std::string, std::string> texts() const;
  /// The `-D` options that name schedules.
  sema::Choices choices() const;
  void checkChoices(const sema::Settable &names) const;

  llvm::cl::list<std::string> definitions_;
  mutable std::map<std::string, std::shared_ptr<const SourceFile>> chosen_;
};

} // namespace atomc::tool
