#include "ir/masks.h"

#include "ir/call_graph.h"
#include "ir/walk.h"

#include <set>

namespace atomc::ir {
namespace {

bool readsBase(const Expr &value, const std::set<VariableId> &holders) {
  bool found = false;
  forEachExpr(value, [&](const Expr &expr) {
    found |= expr.op == Op::Base || (expr.op == Op::Load && holders.contains(expr.variable));
  });
  return found;
}

/// The variables that may hold something made from the base.
std::set<VariableId> holdersOfBase(const Schedule &schedule) {
  std::set<VariableId> holders;
  for (bool grew = true; grew;) {
    grew = false;
    forEachStmt(schedule.body, [&](const Stmt &stmt) {
      for (std::size_t i = 0; i < stmt.values.size(); ++i) {
        const bool declares = stmt.kind == Stmt::Kind::Declare;
        if ((declares || stmt.kind == Stmt::Kind::Assign) && readsBase(stmt.values[i], holders))
          grew |= holders.insert(declares ? stmt.variable : stmt.places[i].variable).second;
      }
    });
  }
  return holders;
}

} // namespace

bool hasMaskedProducts(const Schedule &schedule) {
  return anyFunction(schedule, [](const Schedule &each) {
    return uses(each.body, Op::MaskedMultiply, Type::Element) ||
           uses(each.body, Op::MaskedSquare, Type::Element);
  });
}

bool needsUnitBase(const Schedule &schedule) {
  // A push changes a register without an assignment.
  if (!hasMaskedProducts(schedule) || !schedule.queues.empty())
    return usesInverse(schedule);
  const std::set<VariableId> holders = holdersOfBase(schedule);
  bool found = false;
  forEachExpr(schedule.body, [&](const Expr &expr) {
    found |= expr.op == Op::Invert && readsBase(expr, holders);
  });
  return found;
}

} // namespace atomc::ir
