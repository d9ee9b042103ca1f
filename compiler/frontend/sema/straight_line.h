#pragma once

#include "curves/formula_set.h"
#include "ir/schedule.h"

#include <map>

namespace atomc::sema {

/// Turns checked statements into the steps of a formula, one for each operation that is written.
/// Throws Error for anything but straight-line code over registers.
class StraightLine {
public:
  StraightLine(const ir::Schedule &schedule, curves::CurveForm form)
      : schedule_(&schedule), form_(form) {}

  /// What follows is performed, and no longer precomputed.
  void beginFormula() { precomputing_ = false; }
  curves::ValueId add(curves::Step step, SourceRange where);
  void set(ir::VariableId variable, curves::ValueId value) { cells_[{variable, 0}] = value; }
  void run(const ir::Block &block);
  curves::ValueId valueOf(const ir::Expr &expr);
  const curves::Step &step(curves::ValueId id) const { return steps_[id]; }

  /// Gives the formula the steps, without the precomputed ones that it has no use for.
  void finish(curves::Formula &formula) const;

private:
  using Cell = std::pair<ir::VariableId, unsigned>;
  Cell cellOf(const ir::Expr &load) const;
  curves::ValueId operation(curves::Step::Op op, const ir::Expr &expr);

  const ir::Schedule *schedule_;
  curves::CurveForm form_;
  bool precomputing_ = true;
  std::vector<curves::Step> steps_;
  std::map<Cell, curves::ValueId> cells_;
};

} // namespace atomc::sema
