#pragma once

#include "ir/walk.h"

#include <functional>
#include <random>

namespace atomc::test {

/// Changes one constant, operator, matrix entry or loop direction, or drops one statement.
/// Now and then it also declares a leak of the rounds, or stops declaring it.
inline void mutate(ir::Schedule &schedule, std::mt19937 &random) {
  using ir::Op;
  std::vector<std::function<void()>> changes;
  const auto nudge = [&](mpz_class &value) {
    changes.emplace_back([&value, &random] { value += random() % 2 ? 1 : -1; });
  };
  const std::vector<std::vector<Op>> alike{{Op::Add, Op::Subtract},
                                           {Op::Less, Op::LessEqual, Op::NotEqual},
                                           {Op::Greater, Op::GreaterEqual, Op::Equal},
                                           {Op::And, Op::Or},
                                           {Op::Divide, Op::Modulo},
                                           {Op::BitAnd, Op::BitOr, Op::BitXor}};
  ir::forEachExpr(schedule.body, [&](const ir::Expr &node) {
    auto &expr = const_cast<ir::Expr &>(node);
    if (expr.op == Op::Constant && expr.type == ir::Type::Integer)
      nudge(expr.value);
    if (expr.op == Op::Bit)
      changes.emplace_back(
          [&] { expr = {.op = Op::Constant, .value = random() % 2, .where = expr.where}; });
    if (expr.op == Op::Multiply && expr.type == ir::Type::Element)
      changes.emplace_back([&] { expr.operands[0] = expr.operands[1]; });
    for (const std::vector<Op> &family : alike)
      if (std::ranges::count(family, expr.op) > 0)
        changes.emplace_back([&] { expr.op = family[random() % family.size()]; });
  });
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &node) {
    auto &stmt = const_cast<ir::Stmt &>(node);
    if (stmt.kind == ir::Stmt::Kind::For)
      changes.emplace_back([&] { stmt.reverse = !stmt.reverse; });
    if (stmt.kind == ir::Stmt::Kind::Assign)
      changes.emplace_back([&] { stmt.values = stmt.places; });
  });
  changes[random() % changes.size()]();
  schedule.leaksRounds ^= random() % 3 == 0;
}

} // namespace atomc::test
