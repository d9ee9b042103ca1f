#pragma once

#include "lower/integer_expressions.h"
#include "lower/stored_tables.h"

namespace atomc::lower {

/// Lowers the sums of a MappedPlan to calls of runtime/curve/coded/mapped.
class MappedSums {
public:
  /// Draws the map, and loads the tables that stay in RAM.
  MappedSums(Integers &integers, Cells &cells, IntegerExpressions &expressions,
             StoredTables &tables, const Options &options, ObjectId context, ObjectId stream);

  /// Gives a register its value, if it is one of the plan's. Tells whether it was.
  bool assign(ir::VariableId variable, const ir::Expr &value);
  bool isSum(const ir::Expr &expr) const;
  /// to = a sum, as a plain point.
  void unmap(const Address &to, const ir::Expr &sum);
  /// The condition that an addition with no guards has needed one, so far.
  Integer hasLostSum();

private:
  /// An entry that has been named, and is not yet selected.
  struct Entry {
    ir::VariableId table = 0;
    Integer row;
    Index column;
    Integer negated;
  };

  unsigned widthOf(ir::VariableId table) const;
  ObjectId addElements(const std::string &name, unsigned count);
  /// A row is its entries, and then the negative of their sum.
  ObjectId addRows(const std::string &name, unsigned rows, unsigned width);
  Argument entryAt(ObjectId rows, const Integer &entry);
  Integer times(const Integer &value, unsigned factor);
  /// Makes a row, from the entry `start` of `rows` on, of so many of a table's.
  void loadRow(ObjectId rows, const Integer &start, ir::VariableId table, const Integer &first,
               unsigned width);

  Entry entryOf(const ir::Expr &expr);
  /// For a function that selects the entry. It may load a row first.
  std::vector<Argument> pick(ObjectId sum, const Entry &entry);
  /// Where a sum or an entry is: in its register, or else in `spare`.
  ObjectId place(const ir::Expr &term, ObjectId spare);
  void compute(const ir::Expr &term, ObjectId to);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  IntegerExpressions &expressions_;
  StoredTables &tables_;
  const FixedPlan &plan_;
  const unsigned limbBits_, entryLimbs_;
  const Argument modulus_, stream_, map_;
  const ObjectId spare_;
  std::optional<Address> lost_;
  /// By table, and for those that are loaded at each read by width.
  std::map<ir::VariableId, ObjectId> resident_;
  std::map<unsigned, ObjectId> staged_;
  std::map<ir::VariableId, Entry> entries_;
  std::map<ir::VariableId, ObjectId> sums_;
};

} // namespace atomc::lower
