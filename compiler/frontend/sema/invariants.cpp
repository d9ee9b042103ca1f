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

void ExpressionChecker::addInvariant(const syntax::Expr &expr, std::vector<ir::Expr> &invariants) {
  const bool operation = expr.kind == syntax::Expr::Kind::Operation;
  if (operation && expr.op == ir::Op::And) {
    for (const syntax::Expr &side : expr.operands)
      addInvariant(side, invariants);
    return;
  }
  const llvm::SaveAndRestore inside(inInvariant_, true);
  if (!isElement(expr))
    invariants.push_back(integer(expr));
  else if (operation && expr.op == ir::Op::Equal)
    invariants.push_back({.op = ir::Op::Equal,
                          .operands = {element(expr.operands[0]), element(expr.operands[1])},
                          .where = expr.where});
  else
    throw Error(expr.where, "an invariant on registers is an equation",
                "write it as in 'a == m ** (1 << i)'; a condition can go inside, as in "
                "'a == (c ? m : 1)'");
  requireFixedValue(invariants.back());
}

} // namespace atomc::sema
