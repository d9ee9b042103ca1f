#pragma once

#include "transform/placement.h"

namespace atomc::transform {

/// A placed plan, one round at a time.
struct Matrix {
  struct Row {
    Round round;
    unsigned advance = 0;
    unsigned next = 0;

    auto operator<=>(const Row &) const = default;
  };

  std::vector<Row> rows;
  /// An arc's action is an index into `rows`.
  Table table;
  std::vector<Transducer::Start> starts;
  /// The states in which the loop may end are those below this, or the last one if the transducer
  /// does not stop by count.
  unsigned stopCount = 0;
};

/// With `share`, blocks have rows and states in common where they can. That makes the matrix
/// smaller, and the invariants of its states harder to find.
Matrix layOut(const Transducer &transducer, const Plan &plan, const Placement &placement,
              bool share);

/// All that the text of an atomic schedule is made from.
struct AtomicForm {
  const Transducer &transducer;
  const TermTable &values;
  const Plan &plan;
  const Placement &placement;
  const Matrix &matrix;
};

/// Source text, with the name, the parameters and the clauses of `header`, which has no body.
std::string writeAtomicForm(const ir::Schedule &header, const AtomicForm &form);

} // namespace atomc::transform
