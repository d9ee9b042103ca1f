#pragma once

#include "frontend/sema/formulas.h"
#include "request/request.h"
#include "verify/verify.h"

#include <variant>

namespace atomc::driver {

using request::Request;

/// Reads a file or, if there is none of that name, one of the library. If that has none either, the
/// Error says that it lacks such a `what`, and offers the `known` names.
std::shared_ptr<const SourceFile> findSource(const std::string &name, const std::string &what,
                                             const std::vector<std::string> &known);

struct Sources {
  std::vector<std::variant<ir::Schedule, curves::FormulaSet>> items;
  /// The files that -D put in place of those that a wrapper uses.
  std::map<std::string, std::shared_ptr<const SourceFile>> chosen;

  ir::Schedule &schedule(std::size_t at = 0) { return std::get<ir::Schedule>(items[at]); }
};

/// Reads files or library names. A -D need only name a `const` of one of them. Throws Error.
Sources loadSources(const std::vector<std::string> &names, const Request &request,
                    bool mayBeFormulas = false);

/// Throws Error if it is an operation, which this command does not take.
void refuseOperation(const ir::Schedule &schedule, const std::string &command);

/// The schedule under --pad, if that is asked for. What padding proves is left in `models`.
ir::Schedule padIfAsked(const ir::Schedule &schedule, const Request &request,
                        verify::Models &models);

} // namespace atomc::driver
