#include "lower/mapped_plan.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace atomc::lower {
namespace {

bool isSameValue(const ir::Expr &left, const ir::Expr &right) {
  return left.op == right.op && left.op != ir::Op::Random && left.value == right.value &&
         left.variable == right.variable && left.index == right.index &&
         std::ranges::equal(left.operands, right.operands, isSameValue);
}

/// One pass, which takes the registers of a plan for what they are said to be, and strikes out
/// those that are not. The plan is right once a pass strikes out none.
class MappedPlanner {
public:
  MappedPlanner(const Folded &folded, const MappedPlan &guess)
      : folded_(folded), plan_{guess.entryRegisters, guess.sumRegisters} {}

  MappedPlan finish() && {
    visit(folded_.schedule.body);
    // Two conversions would be all that the others gain.
    std::erase_if(plan_.sumRegisters, [&](ir::VariableId id) {
      return !plan_.entryRegisters.contains(id) && !added_.contains(id);
    });
    return std::move(plan_);
  }

private:
  /// How often an entry has been negated, if the expression is one. The proof of the driver does
  /// not know that two negations cancel.
  std::optional<unsigned> negationsOf(const ir::Expr &expr) const {
    if (expr.op == ir::Op::Load) {
      if (const auto table = folded_.tables.find(expr.variable); table != folded_.tables.end())
        return std::ranges::any_of(table->second.entries, &Known::infinite) ? std::nullopt
                                                                            : std::optional(0U);
      const auto held = negations_.find(expr.variable);
      return held != negations_.end() ? std::optional(held->second) : std::nullopt;
    }
    const std::optional<unsigned> operand = innerOf(expr);
    return operand && negationsOf(expr.operands[*operand]) == 0U ? std::optional(1U) : std::nullopt;
  }

  static std::optional<unsigned> innerOf(const ir::Expr &entry) {
    return entry.op == ir::Op::Invert   ? 0
           : entry.op == ir::Op::Select ? signedOperandOf(entry)
                                        : std::nullopt;
  }

  bool isEntry(const ir::Expr &expr) const { return expr.isElement() && negationsOf(expr); }
  bool isTerm(const ir::Expr &expr) const { return isEntry(expr) || isSum(expr); }

  bool isSum(const ir::Expr &expr) const {
    if (!expr.isElement())
      return false;
    if (expr.op == ir::Op::Load)
      return plan_.sumRegisters.contains(expr.variable) && !isEntry(expr);
    if (expr.op == ir::Op::Square)
      return isTerm(expr.operands[0]);
    return expr.op == ir::Op::Multiply && llvm::any_of(llvm::seq(0, 2), [&](int index) {
             return isEntry(expr.operands[index]) && isTerm(expr.operands[1 - index]);
           });
  }

  void takeTerm(const ir::Expr &expr) {
    if (!isEntry(expr)) {
      plan_.sums.insert(&expr);
      if (expr.op != ir::Op::Load)
        for (const ir::Expr &operand : expr.operands)
          takeTerm(operand);
      return;
    }
    if (const std::optional<unsigned> operand = innerOf(expr))
      takeTerm(expr.operands[*operand]);
    else if (folded_.tables.contains(expr.variable))
      plan_.tables.insert(expr.variable);
  }

  void takePlain(const ir::Expr &expr) {
    if (isSum(expr))
      return takeTerm(expr);
    if (expr.op == ir::Op::Load && folded_.tables.contains(expr.variable))
      plan_.plainTables.insert(expr.variable);
    else if (expr.op == ir::Op::Load)
      strikeEntry(expr.variable);
    for (const ir::Expr &operand : expr.operands)
      takePlain(operand);
  }

  void strikeEntry(ir::VariableId id) {
    plan_.entryRegisters.erase(id);
    negations_.erase(id);
  }

  void takeAssignment(ir::VariableId id, const ir::Expr &value, bool inOwnBlock) {
    if (plan_.entryRegisters.contains(id) && inOwnBlock && isEntry(value)) {
      takeTerm(value);
      negations_[id] = negationsOf(value).value();
      return;
    }
    strikeEntry(id);
    if (plan_.sumRegisters.contains(id) && isTerm(value)) {
      if (isSum(value))
        added_.insert(id);
      return takeTerm(value);
    }
    plan_.sumRegisters.erase(id);
    takePlain(value);
  }

  void visit(const ir::Block &block) {
    std::set<ir::VariableId> own;
    for (const ir::Stmt &stmt : block) {
      if (stmt.kind == ir::Stmt::Kind::Declare && stmt.values.size() == 1) {
        own.insert(stmt.variable);
        takeAssignment(stmt.variable, stmt.values[0], true);
      } else if (stmt.kind == ir::Stmt::Kind::Assign && stmt.places.size() == 1) {
        const ir::VariableId id = stmt.places[0].variable;
        takeAssignment(id, stmt.values[0], own.contains(id));
      } else {
        for (const ir::Expr &place : stmt.places) {
          strikeEntry(place.variable);
          plan_.sumRegisters.erase(place.variable);
        }
        for (const ir::Expr &value : stmt.values)
          takePlain(value);
      }
      visit(stmt.body);
      visit(stmt.otherwise);
    }
  }

  const Folded &folded_;
  MappedPlan plan_;
  /// Of what each register of an entry holds by now.
  std::map<ir::VariableId, unsigned> negations_;
  /// The registers that have got a sum.
  std::set<ir::VariableId> added_;
};

} // namespace

std::optional<unsigned> signedOperandOf(const ir::Expr &select) {
  for (const unsigned index : {2, 1})
    if (const ir::Expr &other = select.operands[3 - index];
        other.op == ir::Op::Invert && isSameValue(other.operands[0], select.operands[index]))
      return index;
  return std::nullopt;
}

MappedPlan planMappedSums(const Folded &folded, bool mayGiveUp) {
  const ir::Schedule &schedule = folded.schedule;
  MappedPlan plan;
  // The proof of the driver renames what lies in memory at each round of these, and forgets maps.
  bool isPlain = schedule.queues.empty();
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    isPlain &= stmt.kind != ir::Stmt::Kind::AtomicWhile;
    if (stmt.kind == ir::Stmt::Kind::Declare && stmt.values.size() == 1 &&
        stmt.values[0].isElement() && schedule.variables[stmt.variable].dimensions.empty())
      plan.sumRegisters.insert(stmt.variable);
  });
  if (!isPlain)
    return {};
  plan.entryRegisters = plan.sumRegisters;
  for (bool settled = false; !settled;) {
    MappedPlan next = MappedPlanner(folded, plan).finish();
    settled = next.entryRegisters == plan.entryRegisters && next.sumRegisters == plan.sumRegisters;
    plan = std::move(next);
  }
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    if (mayGiveUp && stmt.kind == ir::Stmt::Kind::For)
      ir::forEachExpr(stmt.body, [&](const ir::Expr &expr) {
        if (expr.op == ir::Op::Multiply && plan.sums.contains(&expr))
          plan.unguarded.insert(&expr);
      });
  });
  return plan.sums.empty() ? MappedPlan() : plan;
}

} // namespace atomc::lower
