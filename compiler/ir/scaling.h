#pragma once

#include "ir/schedule.h"

#include <map>
#include <set>

namespace atomc::ir {

/// Projective coordinates may be multiplied by any unit. So under `--protect power`, code over a
/// curve's field can make a selected operand differ from the stored ones by multiplying it by a
/// fresh factor. Statements in a row that select share one, since they may hold one point.
///
/// This says only where the factors go. Whether a schedule is still right is for its proof to say.
struct Scaling {
  explicit Scaling(const Schedule &schedule);

  /// The statements before which a factor is drawn.
  std::set<const Stmt *> draws;
  /// Each `c ? a : b` of elements whose condition is secret. It is multiplied by the last factor.
  std::set<const Expr *> selections;
  /// A factor is short, so it would leave most limbs of an operand such as 1 as they are. Before an
  /// outermost loop that selects, the registers that it carries are multiplied by one long factor.
  std::map<const Stmt *, std::set<VariableId>> carried;
};

/// So many squarings make a long factor of a short one, in a field of so many bits.
unsigned squaringsOfLongFactor(unsigned fieldBits);

/// Whether secrets decide something about its elements, and do so by `c ? a : b` alone.
bool onlySelects(const Schedule &schedule);

/// For a base of small order, such code keeps only the exponent's lowest bits, and its top bit if
/// `requires` reads that.
struct Shortening {
  explicit Shortening(const Schedule &schedule);

  bool keepsTopBit = false;
  /// Whether `requires` reads no other bit, and so still holds.
  bool isAllowed = true;
};

/// The schedule with the factors of its Scaling written out, as random units. The draw of a short
/// one has the `value` 1.
Schedule withScaling(const Schedule &schedule);

} // namespace atomc::ir
