#pragma once

#include "curves/formula_set.h"

namespace atomc::driver {

/// What `--formulas` names: a file or, if there is none of that name, a set of the library. Throws
/// Error.
curves::FormulaSet loadFormulas(const std::string &fileOrLibraryName);

/// Of the library's sets that are meant for the curve and can add, double and negate, the one that
/// does so with the least work.
curves::FormulaSet defaultFormulas(const curves::Curve &curve);

} // namespace atomc::driver
