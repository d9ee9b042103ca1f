#include "lower/last_uses.h"

#include "ir/walk.h"

#include <map>

namespace atomc::lower {

std::vector<std::vector<ir::VariableId>> findLastUses(const ir::Block &block) {
  std::map<ir::VariableId, std::size_t> lastUse;
  for (std::size_t at = 0; at < block.size(); ++at) {
    const ir::Stmt &stmt = block[at];
    if (stmt.kind == ir::Stmt::Kind::Declare)
      lastUse[stmt.variable] = at;
    const auto note = [&](const ir::Expr &expr) {
      if (expr.op == ir::Op::Load && lastUse.contains(expr.variable))
        lastUse[expr.variable] = at;
    };
    for (const std::vector<ir::Expr> *exprs : {&stmt.places, &stmt.values})
      for (const ir::Expr &expr : *exprs)
        ir::forEachExpr(expr, note);
    ir::forEachExpr(stmt.body, note);
    ir::forEachExpr(stmt.otherwise, note);
  }
  std::vector<std::vector<ir::VariableId>> result(block.size());
  for (const auto &[variable, at] : lastUse)
    result[at].push_back(variable);
  return result;
}

} // namespace atomc::lower
