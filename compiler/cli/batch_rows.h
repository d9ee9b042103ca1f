#pragma once

#include "support/notation.h"
#include "support/source_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

/// Finds which cell of a batch holds which value, by a header if there is one and else by position.
namespace atomc::cli {

struct Column {
  std::string name;
  bool isPoint = false;
};

/// The columns that a row may have, in their order without a header.
using Layout = std::vector<Column>;

struct Cell {
  std::string text;
  /// What the header says.
  Radix radix = Radix::Unstated;
};

struct BatchRow {
  /// Null if the row fits none.
  const Layout *layout = nullptr;
  /// One for each column of the layout, if there is one.
  std::vector<Cell> cells;
  /// Whether commas or semicolons separate them.
  bool fromSpreadsheet = false;
  /// How many cells the header has, or 0.
  std::size_t headerCells = 0;
};

/// "BASE EXPONENT MODULUS".
std::string describeLayout(const Layout &layout);

/// Visits each row of values. Throws Error if a header fits none of the layouts.
void forEachRow(const SourceFile &file, const std::vector<Layout> &layouts,
                llvm::function_ref<void(const BatchRow &)> visit);

} // namespace atomc::cli
