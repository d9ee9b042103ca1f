#include "lower/random_exponents.h"

#include "ir/straight_line.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::lower {
namespace {

/// An addition is exceptional for about one exponent in the order.
constexpr unsigned shortestSafeOrder = 128;

bool drawsScalar(const ir::Expr &node) {
  return node.op == ir::Op::Random || node.op == ir::Op::Hedged;
}

/// Whether nothing but constants, and draws other than this one, decide a scalar.
bool isNoiseBeside(const OperationPlan &plan, ir::VariableId id, ir::VariableId draw) {
  id = plan.resolve(id);
  const ir::Expr &node = plan.schedule.valueOf(id);
  if (plan.isConstant(id) || drawsScalar(node))
    return id != draw && (plan.isConstant(id) || plan.isConstant(node.input(0)));
  return (node.op == ir::Op::Add || node.op == ir::Op::Multiply) &&
         isNoiseBeside(plan, node.input(0), draw) && isNoiseBeside(plan, node.input(1), draw);
}

/// The draw of about the order's size that a scalar is, with such noise added.
std::optional<ir::VariableId> nonceIn(const OperationPlan &plan, ir::VariableId id) {
  id = plan.resolve(id);
  const ir::Expr &node = plan.schedule.valueOf(id);
  if (drawsScalar(node) && plan.isConstant(node.input(0)) &&
      2 * plan.rangeOf(id).high >= plan.curve.value().order)
    return id;
  if (node.op == ir::Op::Add)
    for (const unsigned side : {0, 1})
      if (const std::optional<ir::VariableId> draw = nonceIn(plan, node.input(side));
          draw && isNoiseBeside(plan, node.input(1 - side), *draw))
        return draw;
  return std::nullopt;
}

} // namespace

bool mayGiveUpAtExceptions(const OperationPlan &plan) {
  if (!plan.operation().declaresFailure || !plan.curve ||
      bitLength(plan.curve->order) < shortestSafeOrder)
    return false;
  return llvm::all_of(plan.tasks, [&](const Task &task) {
    if (task.kind != Task::Kind::Call || !plan.hasFixedBase(task.node))
      return true;
    // A wrapper may make any exponents of it.
    const ir::Schedule &callee = ir::calleeOf(plan.schedule, task.node);
    return !callee.isWrapper() &&
           nonceIn(plan, plan.schedule.valueOf(task.node).input(ir::exponentOfPair(0)));
  });
}

} // namespace atomc::lower
