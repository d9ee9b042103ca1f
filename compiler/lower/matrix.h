#pragma once

#include "ir/schedule.h"
#include "lower/cells.h"

namespace atomc::lower {

/// A constant table of the schedule.
class Matrix {
public:
  Matrix(Integers &integers, Cells &cells, const ir::Variable &variable);

  /// A matrix of one dimension has only the column 0.
  Integer read(const Index &row, const Index &column);

private:
  /// Where a column is packed, as its distance from the smallest entry.
  struct Field {
    ObjectId table = 0;
    unsigned shift = 0;
    Bounds entries;
  };

  Wide entry(unsigned row, unsigned column) const;
  Bounds boundsOfColumn(unsigned column) const;
  void pack();
  Integer readPacked(const Index &row, unsigned column);
  Word readPlain(const Index &row, const Index &column);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  const ir::Variable &variable_;
  unsigned rows_;
  unsigned columns_;
  Bounds bounds_;
  /// The entries row by row.
  ObjectId plain_ = 0;
  /// The rows again, with several columns in a word so that they share one masked scan.
  std::vector<Field> fields_;
};

} // namespace atomc::lower
