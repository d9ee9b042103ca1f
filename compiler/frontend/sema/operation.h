#pragma once

#include "frontend/sema/wrapper.h"

namespace atomc::sema {

/// Checks an operation, into `expressions.schedule()`.
void checkOperation(const syntax::Schedule &ast, ExpressionChecker &expressions,
                    BodyChecker &checker, const ReadCallee &readCallee);

} // namespace atomc::sema
