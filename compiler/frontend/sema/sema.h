#pragma once

#include "ir/schedule.h"

#include <functional>
#include <map>
#include <set>

namespace atomc::sema {

/// Values that replace those of the `const`s with these names.
using Definitions = std::map<std::string, mpz_class>;

/// Parses and checks a schedule, or throws Error. Each definition must name a `const`.
ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions);

/// Files that replace those of the `uses` clauses with these names. Each is read if it is needed.
using Choices = std::map<std::string, std::function<std::shared_ptr<const SourceFile>()>>;

/// The names that a definition or a choice can have. Those of a callee start as in `inner.`.
struct Settable {
  std::set<std::string> constants;
  std::set<std::string> callees;

  void add(const std::string &role, const Settable &callee);
};

/// For schedules that share their definitions and choices: ignores those that name nothing in this
/// one, and adds its own names to `names`.
ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions,
                          const Choices &choices, Settable &names);

/// Throws Error if a definition names none of the constants.
void checkDefinitions(const Definitions &definitions, const std::set<std::string> &constants);

} // namespace atomc::sema
