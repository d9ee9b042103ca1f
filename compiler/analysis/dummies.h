#pragma once

#include "analysis/steady.h"
#include "verify/model.h"

namespace atomc::analysis {

/// In what way an operation does no useful work. A later value says more than an earlier one.
enum class Dummy {
  No,
  /// Its result is lost only if the rest of the exponent is of some kind, such as all zeros.
  AtAnEnd,
  /// Its result may be overwritten unread, depending on the bits that come next.
  Sometimes,
  /// Its result never reaches the schedule's result or a `check`.
  Always,
};

struct Role {
  Dummy dummy = Dummy::No;
  /// Whether the schedule would have the same values without it, as in x + x, a half, then a
  /// subtraction. A fault in such an operation may well be noticed.
  bool filler = false;

  bool isDummy() const { return filler || dummy == Dummy::Always; }
};

/// The role of each node of each steady transition that a run can take.
std::map<const automaton::Transition *, std::vector<Role>>
findRoles(verify::Model &model, const std::vector<SteadyEdge> &steady);

} // namespace atomc::analysis
