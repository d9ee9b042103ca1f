#pragma once

#include "arith/formula_set.h"
#include "ir/schedule.h"

#include <map>

namespace atomc::sema {

/// Turns checked statements into the steps of a formula, one for each operation that is written.
/// Throws Error for anything but straight-line code over registers.
class StraightLine {
public:
  StraightLine(const ir::Schedule &schedule, arith::CurveForm form)
      : schedule_(&schedule), form_(form) {}

  /// What follows is performed, and no longer precomputed.
  void beginFormula() { precomputing_ = false; }
  arith::ValueId add(arith::Step step, SourceRange where);
  void set(ir::VariableId variable, arith::ValueId value) { cells_[{variable, 0}] = value; }
  void run(const ir::Block &block);
  arith::ValueId valueOf(const ir::Expr &expr);
  const arith::Step &step(arith::ValueId id) const { return steps_[id]; }

  /// Gives the formula the steps, without the precomputed ones that it has no use for.
  void finish(arith::Formula &formula) const;

private:
  using Cell = std::pair<ir::VariableId, unsigned>;
  Cell cellOf(const ir::Expr &load) const;
  arith::ValueId operation(arith::Step::Op op, const ir::Expr &expr);

  const ir::Schedule *schedule_;
  arith::CurveForm form_;
  bool precomputing_ = true;
  std::vector<arith::Step> steps_;
  std::map<Cell, arith::ValueId> cells_;
};

} // namespace atomc::sema
