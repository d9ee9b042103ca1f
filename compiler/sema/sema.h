#pragma once

#include "ir/schedule.h"

#include <map>
#include <set>

namespace atomc::sema {

/// Values that replace those of the `const`s with these names.
using Definitions = std::map<std::string, mpz_class>;

/// Parses and checks a schedule, or throws Error. Each definition must name a `const`.
ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions);

/// For schedules that share their definitions: ignores those that name no `const` of this one, and
/// adds the names of its `const`s to `constants`.
ir::Schedule readSchedule(std::shared_ptr<const SourceFile> source, const Definitions &definitions,
                          std::set<std::string> &constants);

/// Throws Error if a definition names none of the constants.
void checkDefinitions(const Definitions &definitions, const std::set<std::string> &constants);

} // namespace atomc::sema
