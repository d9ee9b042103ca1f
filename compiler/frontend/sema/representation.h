#pragma once

#include "curves/formula_set.h"
#include "frontend/sema/expressions.h"

#include <span>

namespace atomc::sema {

/// Checks the header of a formula set: its curves, coordinates and neutral element.
curves::Representation readRepresentation(const syntax::FormulaSet &ast,
                                          ExpressionChecker &expressions);

/// The parts of a tuple, or else the expression itself.
std::span<const syntax::Expr> partsOf(const syntax::Expr &expr);

} // namespace atomc::sema
