#include "frontend/sema/calls.h"
#include "frontend/sema/expressions.h"
#include "support/diagnostic.h"

#include <llvm/Support/SaveAndRestore.h>

namespace atomc::sema {

namespace {

void requireFixedValue(const ir::Expr &expr) {
  if (!isDetermined(expr.op))
    throw Error(expr.where, "this cannot stand in an invariant",
                "keep it in a variable, and name that");
  for (const ir::Expr &operand : expr.operands)
    requireFixedValue(operand);
}

} // namespace

ir::Expr ExpressionChecker::invariant(const syntax::Expr &expr) {
  const llvm::SaveAndRestore inside(inInvariant_, true);
  if (isElement(expr) && !expr.is(ir::Op::Equal))
    throw Error(expr.where, "an invariant on registers is an equation",
                "write it as in 'a == m ** (1 << i)'; a condition can go inside, as in "
                "'a == (c ? m : 1)'");
  ir::Expr claim =
      !isElement(expr)
          ? integer(expr)
          : ir::Expr{.op = ir::Op::Equal,
                     .operands = {element(expr.operands[0]), element(expr.operands[1])},
                     .where = expr.where};
  requireFixedValue(claim);
  return claim;
}

} // namespace atomc::sema
