#pragma once

#include "support/deadline.h"

#include <z3++.h>

#include <algorithm>

namespace atomc::smt {

/// Z3 takes over SIGINT during a check unless it is told not to, and would answer `unknown` to it.
inline z3::solver leavingSignals(z3::solver solver) {
  z3::params settings(solver.ctx());
  settings.set("ctrl_c", false);
  solver.set(settings);
  return solver;
}

/// Throws GaveUp if the deadline has passed already.
inline void limitTime(z3::context &context, const Deadline &deadline) {
  deadline.enforce();
  context.set("timeout", static_cast<int>(std::clamp(deadline.secondsLeft() * 1000, 1.0, 2e9)));
}

} // namespace atomc::smt
