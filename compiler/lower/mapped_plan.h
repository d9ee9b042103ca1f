#pragma once

#include "lower/fold.h"

#include <set>

namespace atomc::lower {

/// The part of a folded schedule that runs on a random isomorphic curve, as in
/// runtime/curve/coded/mapped.
///
/// An entry is a read of a table that has no point at infinity, which may be negated once, always
/// or on a condition. A sum is the double of a sum or of an entry, or one of those plus an entry.
struct MappedPlan {
  /// The single registers that only ever get an entry, in the block that declares them, and whose
  /// every use is in a sum. They take no memory: a sum selects the entry as it adds it.
  std::set<ir::VariableId> entryRegisters;
  /// Those that only ever get a sum or an entry. Any other use turns that into a plain point.
  std::set<ir::VariableId> sumRegisters;
  /// Each sum, also within another.
  std::set<const ir::Expr *> sums;
  /// Those of them that have no guards, and give up where they would need one.
  std::set<const ir::Expr *> unguarded;
  /// The tables that sums read, and those that other work reads.
  std::set<ir::VariableId> tables, plainTables;
};

/// Untrusted where the machine code is proved. Its pointers are into `folded`. If it may give
/// up, the additions in loops have no guards.
MappedPlan planMappedSums(const Folded &folded, bool mayGiveUp);

/// If a Select is between a value and its inverse, the index of the operand that is that value.
std::optional<unsigned> signedOperandOf(const ir::Expr &select);

} // namespace atomc::lower
