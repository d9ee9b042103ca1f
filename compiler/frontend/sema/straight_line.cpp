#include "frontend/sema/straight_line.h"

#include "support/diagnostic.h"
#include "support/wording.h"

namespace atomc::sema {
namespace {

constexpr std::size_t maxFormulaSteps = 1024;

[[noreturn]] void failNotStraight(SourceRange where) {
  throw Error(where, "a formula is straight-line code over registers",
              "it has only 'reg', 'const', assignments and calls, with + - * / sqr and inv; atomc "
              "finds the exceptional inputs, and guards them itself");
}

} // namespace

curves::ValueId StraightLine::add(curves::Step step, SourceRange where) {
  if (steps_.size() >= maxFormulaSteps)
    throw Error(where,
                "the formula has more steps than the limit of " + std::to_string(maxFormulaSteps),
                "a formula is one operation on points; a schedule strings those together");
  step.precomputed = precomputing_ || step.op == curves::Step::Op::Literal;
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

StraightLine::Cell StraightLine::cellOf(const ir::Expr &load) const {
  if (load.type != ir::Type::Element)
    failNotStraight(load.where);
  if (load.operands.empty())
    return {load.variable, 0};
  const ir::Expr &index = load.operands[0];
  const unsigned size = schedule_->variables[load.variable].size();
  if (index.op != ir::Op::Constant || index.value < 0 || index.value >= size)
    throw Error(index.where, "an index in a formula must be a constant in range",
                "this array has the indices 0 to " + std::to_string(size - 1));
  return {load.variable, index.value.get_ui()};
}

curves::ValueId StraightLine::operation(curves::Step::Op op, const ir::Expr &expr) {
  const curves::ValueId left = valueOf(expr.operands[0]);
  return add({op, left, expr.operands.size() > 1 ? valueOf(expr.operands[1]) : 0}, expr.where);
}

curves::ValueId StraightLine::valueOf(const ir::Expr &expr) {
  using Op = curves::Step::Op;
  if (expr.type != ir::Type::Element)
    failNotStraight(expr.where);
  switch (expr.op) {
  case ir::Op::Constant:
    return add({.op = Op::Literal, .literal = expr.value}, expr.where);
  case ir::Op::Load:
    if (const auto cell = cells_.find(cellOf(expr)); cell != cells_.end())
      return cell->second;
    throw Error(expr.where, quote(expr.where.text()) + " is read before it has a value",
                "assign it first");
  case ir::Op::Add:
    return operation(Op::Add, expr);
  case ir::Op::Subtract:
    return operation(Op::Subtract, expr);
  case ir::Op::Multiply:
    return operation(Op::Multiply, expr);
  case ir::Op::Negate:
    return operation(Op::Negate, expr);
  case ir::Op::Square:
    return operation(Op::Square, expr);
  case ir::Op::Invert:
    return operation(Op::Invert, expr);
  case ir::Op::Halve: {
    if (form_ == curves::CurveForm::Binary)
      throw Error(expr.where, "a binary field has no halves", "2 is 0 there");
    curves::ValueId value = valueOf(expr.operands[0]);
    for (unsigned i = 0; i < expr.value; ++i)
      value = add({Op::Halve, value}, expr.where);
    return value;
  }
  default:
    failNotStraight(expr.where);
  }
}

void StraightLine::run(const ir::Block &block) {
  for (const ir::Stmt &stmt : block) {
    if (stmt.kind != ir::Stmt::Kind::Declare && stmt.kind != ir::Stmt::Kind::Assign)
      failNotStraight(stmt.where);
    std::map<Cell, curves::ValueId> stores;
    for (unsigned i = 0; i < stmt.values.size(); ++i) {
      const Cell cell =
          stmt.kind == ir::Stmt::Kind::Declare ? Cell{stmt.variable, i} : cellOf(stmt.places[i]);
      if (!stores.emplace(cell, valueOf(stmt.values[i])).second)
        throw Error(stmt.places[i].where, "this place is assigned twice at once",
                    "the places of one assignment must differ");
    }
    for (const auto &[cell, value] : stores)
      cells_[cell] = value;
  }
}

void StraightLine::finish(curves::Formula &formula) const {
  const auto forEachListed = [&](const auto &visit) {
    for (std::vector<curves::PointValues> *points : {&formula.inputs, &formula.outputs})
      for (curves::PointValues &point : *points)
        for (curves::ValueId &id : point.values)
          visit(id);
  };
  std::vector<bool> kept(steps_.size());
  forEachListed([&](curves::ValueId id) { kept[id] = true; });
  for (std::size_t id = steps_.size(); id-- > 0;) {
    const curves::Step &step = steps_[id];
    kept[id] = kept[id] || !step.precomputed;
    for (unsigned i = 0; kept[id] && i < step.operandCount(); ++i)
      kept[i == 0 ? step.left : step.right] = true;
  }

  std::vector<curves::ValueId> renumbered(steps_.size());
  for (std::size_t id = 0; id < steps_.size(); ++id)
    if (kept[id]) {
      renumbered[id] = formula.steps.size();
      curves::Step &step = formula.steps.emplace_back(steps_[id]);
      step.left = renumbered[step.left];
      step.right = renumbered[step.right];
    }
  forEachListed([&](curves::ValueId &id) { id = renumbered[id]; });
}

} // namespace atomc::sema
