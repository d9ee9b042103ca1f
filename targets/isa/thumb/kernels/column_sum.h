#pragma once

#include "targets/isa/thumb/kernels/straight_line.h"

namespace atomc::target::cortex_m {

/// A sum of products in the making: for each column, the words that are still to be added up.
/// `umaal` takes two of them along with a product, and leaves one in this column and one in the
/// next. Terms are written in the order of their planning, or earlier where a column is needed, so
/// that order decides only the speed.
class ColumnSum {
public:
  using Value = StraightLine::Value;
  using Values = StraightLine::Values;
  /// Writes the code of a factor when it is first needed.
  using Factor = std::function<Value()>;
  /// Makes a column's one word from those that are left in it.
  using Closer = std::function<Value(unsigned column)>;

  ColumnSum(StraightLine &code, unsigned columns);

  void planProduct(unsigned column, Factor x, Factor y);
  /// Adds to a higher column the closed word of `source`, times a constant.
  void planMultiple(unsigned column, unsigned source, std::uint32_t factor);

  /// Writes the first so many eighths of the products.
  void writeProducts(unsigned eighths);
  /// Writes the multiples, and closes each column as soon as it is complete.
  void writeMultiples();
  /// Closes the columns up to this one, and gives its word.
  Value finish(unsigned column);

  // For a closer.
  /// Adds up a column's words until at most so many are left, and takes those.
  Values fold(unsigned column, unsigned most);
  void add(unsigned column, Value word) { columns[column].words.push_back(word); }

  Closer close;
  /// Below this column `umull` may leave a word for later, which saves a zero and takes a register.
  unsigned postponesBelow = 0;
  /// Whether a product that lacks an addend first has the complete columns closed.
  bool closesEarly = false;

private:
  struct Term {
    unsigned column = 0;
    Factor x, y;
    bool isWritten = false;
  };
  struct Column {
    Values words;
    /// The columns whose closed words are still to be added to it.
    llvm::SmallVector<unsigned, 2> sources;
    /// Of the terms that are not written yet.
    int products = 0, multiples = 0;
  };

  void write(Term &term, int Column::*count);
  void writeProductsOf(unsigned column);
  void closeComplete(unsigned end);
  /// The addends that the column's terms could take beyond those that will come.
  int slackOf(unsigned column) const;

  StraightLine &code;
  std::vector<Column> columns;
  std::vector<Term> products, multiples;
  std::size_t nextProduct = 0;
  Values closed;
};

} // namespace atomc::target::cortex_m
