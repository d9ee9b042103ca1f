#include "ir/scaling.h"

#include "ir/masks.h"
#include "ir/secrecy.h"
#include "ir/walk.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace atomc::ir {
namespace {

std::set<VariableId> registersCarriedBy(const Stmt &loop) {
  std::set<VariableId> assigned, declared;
  forEachStmt(loop.body, [&](const Stmt &stmt) {
    if (stmt.kind == Stmt::Kind::Declare)
      declared.insert(stmt.variable);
    for (const Expr &place : stmt.places)
      if (place.isElement() && !declared.contains(place.variable))
        assigned.insert(place.variable);
  });
  return assigned;
}

void findScaled(const Block &block, const Secrecy &secrecy, bool inLoop, Scaling &scaling) {
  bool follows = false;
  for (const Stmt &stmt : block) {
    const std::size_t before = scaling.selections.size();
    for (const Expr &value : stmt.values)
      forEachExpr(value, [&](const Expr &expr) {
        if (stmt.kind != Stmt::Kind::View && expr.op == Op::Select && expr.isElement() &&
            secrecy.isSecret(expr.operands[0]))
          scaling.selections.insert(&expr);
      });
    const bool selects = scaling.selections.size() != before;
    if (!std::exchange(follows, selects) && selects)
      scaling.draws.insert(&stmt);
    const bool isLoop = stmt.kind == Stmt::Kind::For;
    findScaled(stmt.body, secrecy, inLoop || isLoop, scaling);
    findScaled(stmt.otherwise, secrecy, inLoop, scaling);
    if (isLoop && !inLoop && scaling.selections.size() != before)
      scaling.carried[&stmt] = registersCarriedBy(stmt);
  }
}

class FactorWriter {
public:
  FactorWriter(const Schedule &source, std::vector<Variable> &variables)
      : scaling_(source), variables_(variables) {}

  Block rewrite(const Block &block) {
    Block written;
    for (const Stmt &stmt : block) {
      if (const auto loop = scaling_.carried.find(&stmt); loop != scaling_.carried.end()) {
        written.push_back(declareFactor(stmt.where, /*isShort=*/false));
        written.push_back(scaleAll(loop->second, stmt.where));
      }
      if (scaling_.draws.contains(&stmt))
        written.push_back(declareFactor(stmt.where, /*isShort=*/true));
      Stmt &copy = written.emplace_back(stmt);
      std::ranges::transform(stmt.values, copy.values.begin(),
                             [&](const Expr &value) { return rewrite(value); });
      copy.body = rewrite(stmt.body);
      copy.otherwise = rewrite(stmt.otherwise);
    }
    return written;
  }

private:
  Stmt declareFactor(SourceRange where, bool isShort) {
    factor_ = variables_.size();
    variables_.push_back({.name = "factor", .kind = Variable::Kind::Register, .where = where});
    return {.kind = Stmt::Kind::Declare,
            .variable = factor_,
            .values =
                {{.op = Op::Random, .type = Type::Element, .value = int{isShort}, .where = where}},
            .where = where};
  }

  Expr rewrite(const Expr &expr) const {
    Expr copy = expr;
    std::ranges::transform(expr.operands, copy.operands.begin(),
                           [&](const Expr &operand) { return rewrite(operand); });
    return scaling_.selections.contains(&expr) ? timesFactor(copy) : copy;
  }

  Expr timesFactor(const Expr &expr) const {
    const Expr factor{
        .op = Op::Load, .type = Type::Element, .variable = factor_, .where = expr.where};
    return {
        .op = Op::Multiply, .type = Type::Element, .operands = {factor, expr}, .where = expr.where};
  }

  Stmt scaleAll(const std::set<VariableId> &registers, SourceRange where) const {
    Stmt stmt{.where = where};
    for (const VariableId variable : registers)
      for (unsigned cell = 0; cell < variables_[variable].size(); ++cell) {
        Expr place{.op = Op::Load, .type = Type::Element, .variable = variable, .where = where};
        if (!variables_[variable].dimensions.empty())
          place.operands.push_back({.value = cell, .where = where});
        stmt.values.push_back(timesFactor(place));
        stmt.places.push_back(std::move(place));
      }
    return stmt;
  }

  const Scaling scaling_;
  std::vector<Variable> &variables_;
  VariableId factor_ = 0;
};

} // namespace

Scaling::Scaling(const Schedule &schedule) {
  findScaled(schedule.body, Secrecy(schedule), /*inLoop=*/false, *this);
}

/// A short factor has more than 8 bits.
unsigned squaringsOfLongFactor(unsigned fieldBits) {
  return std::bit_width(fieldBits / 8);
}

bool onlySelects(const Schedule &schedule) {
  const Secrecy secrecy(schedule);
  bool other = !schedule.queues.empty() || hasMaskedProducts(schedule);
  forEachExpr(schedule.body, [&](const Expr &expr) {
    other |= expr.op == Op::Load && expr.isElement() && secrecy.isSecret(expr);
  });
  forEachStmt(schedule.body, [&](const Stmt &stmt) {
    // A scaled selection computes with both sides, so neither may be unset.
    other |= stmt.kind == Stmt::Kind::AtomicWhile || secrecy.hasSecretTest(stmt) ||
             (stmt.kind == Stmt::Kind::Declare && stmt.values.empty() &&
              schedule.variables[stmt.variable].type() == Type::Element);
  });
  return !other && !Scaling(schedule).selections.empty();
}

Shortening::Shortening(const Schedule &schedule) {
  for (const Expr &requirement : schedule.requirements)
    forEachExpr(requirement, [&](const Expr &expr) {
      if (expr.op != Op::Bit && expr.op != Op::Slice)
        return;
      const Expr &position = expr.operands[0];
      keepsTopBit = true;
      isAllowed &= expr.op == Op::Bit && position.op == Op::Subtract &&
                   position.operands[0].op == Op::Length &&
                   position.operands[1].op == Op::Constant && position.operands[1].value == 1;
    });
}

Schedule withScaling(const Schedule &schedule) {
  Schedule scaled = schedule;
  scaled.body = FactorWriter(schedule, scaled.variables).rewrite(schedule.body);
  return scaled;
}

} // namespace atomc::ir
