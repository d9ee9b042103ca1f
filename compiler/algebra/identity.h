#pragma once

#include "algebra/expression.h"
#include "smt/script.h"

namespace atomc::algebra {

/// Claims that each expression is the zero polynomial. Z3 is given the sums and products as they
/// were computed, so a wrong expansion of ours proves nothing.
///
/// Z3 decides this over the reals, with no hypothesis. A polynomial with integer coefficients that
/// is zero for all reals has only zero coefficients, so it is zero in every commutative ring.
void claimIdentities(smt::Script &script, const std::vector<Expression> &zeros);

} // namespace atomc::algebra
