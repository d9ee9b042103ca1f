#include "lower/unset.h"

#include "ir/integer_ops.h"
#include "ir/walk.h"

#include <map>
#include <span>

namespace atomc::lower {
namespace {

constexpr unsigned mostSteps = 1 << 17;

/// Follows the statements after a declaration, for as long as the loop counters and k tell which
/// cells they name.
class Filling {
public:
  Filling(ir::VariableId variable, unsigned cells, unsigned k)
      : variable_(variable), cells_(cells), k_(k) {}

  /// False if an unset cell may be read, or masked over.
  bool follow(std::span<const ir::Stmt> block) {
    for (const ir::Stmt &stmt : block)
      if (!isFull() && !follow(stmt))
        return false;
    return true;
  }

private:
  bool isFull() const { return assigned_.size() == cells_; }
  bool names(const ir::Expr &expr) const {
    return expr.op == ir::Op::Load && expr.variable == variable_;
  }

  bool mentions(const ir::Block &block) const {
    bool found = false;
    ir::forEachExpr(block, [&](const ir::Expr &expr) { found |= names(expr); });
    return found;
  }

  std::optional<mpz_class> valueOf(const ir::Expr &expr) const {
    if (expr.op == ir::Op::Constant || expr.op == ir::Op::Length)
      return expr.op == ir::Op::Constant ? expr.value : k_;
    if (const auto counter = counters_.find(expr.variable);
        expr.op == ir::Op::Load && counter != counters_.end())
      return counter->second;
    if (expr.op == ir::Op::Load || expr.operands.size() != 2)
      return std::nullopt;
    const auto left = valueOf(expr.operands[0]);
    const auto right = valueOf(expr.operands[1]);
    if (!left || !right || ir::faultOf(expr.op, *left, *right))
      return std::nullopt;
    return ir::applyBinary(expr.op, *left, *right);
  }

  std::optional<mpz_class> cellOf(const ir::Expr &load) const {
    const auto cell = load.operands.empty() ? mpz_class(0) : valueOf(load.operands[0]);
    return cell && *cell >= 0 && *cell < cells_ ? cell : std::nullopt;
  }

  bool followLoop(const ir::Stmt &loop) {
    const auto from = valueOf(loop.values[0]);
    const auto to = valueOf(loop.values[1]);
    if (!from || !to)
      return false;
    for (mpz_class i = *from; i < *to && !isFull(); ++i) {
      counters_[loop.variable] = loop.reverse ? mpz_class(*from + *to - 1 - i) : i;
      if (!follow(loop.body))
        return false;
    }
    return true;
  }

  bool follow(const ir::Stmt &stmt) {
    bool known = ++steps_ < mostSteps;
    for (const ir::Expr &value : stmt.values)
      ir::forEachExpr(value, [&](const ir::Expr &expr) {
        if (names(expr))
          known &= assigned_.contains(cellOf(expr).value_or(-1));
      });
    for (const ir::Expr &place : stmt.places) {
      const auto cell = names(place) ? cellOf(place) : std::nullopt;
      known &= cell || !names(place);
      if (cell)
        assigned_.insert(*cell);
    }
    if (!known || !(mentions(stmt.body) || mentions(stmt.otherwise)))
      return known;
    return stmt.kind == ir::Stmt::Kind::For && followLoop(stmt);
  }

  ir::VariableId variable_;
  unsigned cells_;
  unsigned k_;
  unsigned steps_ = 0;
  std::set<mpz_class> assigned_;
  std::map<ir::VariableId, mpz_class> counters_;
};

} // namespace

std::set<ir::VariableId> findReadWhileUnset(const ir::Schedule &schedule, unsigned k) {
  std::set<ir::VariableId> found;
  const auto search = [&](std::span<const ir::Stmt> block) {
    for (; !block.empty(); block = block.subspan(1)) {
      const ir::Stmt &stmt = block.front();
      if (stmt.kind != ir::Stmt::Kind::Declare || !stmt.values.empty())
        continue;
      const ir::Variable &variable = schedule.variables[stmt.variable];
      if (variable.type() == ir::Type::Element &&
          !Filling(stmt.variable, variable.size(), k).follow(block.subspan(1)))
        found.insert(stmt.variable);
    }
  };
  search(schedule.body);
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    search(stmt.body);
    search(stmt.otherwise);
  });
  return found;
}

} // namespace atomc::lower
