#pragma once

#include "curves/formula_set.h"
#include "frontend/sema/sema.h"

namespace atomc::sema {

/// Whether the file holds a formula set, and so no schedule. Throws Error if it does not parse.
bool holdsFormulas(const SourceFile &source);

/// Parses and checks a formula set, or throws Error. `definitions` and `constants` are as for
/// readSchedule.
curves::FormulaSet readFormulas(std::shared_ptr<const SourceFile> source,
                                const Definitions &definitions, std::set<std::string> &constants);
curves::FormulaSet readFormulas(std::shared_ptr<const SourceFile> source);

} // namespace atomc::sema
