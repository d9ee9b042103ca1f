#pragma once

#include "support/deadline.h"

#include <z3++.h>

#include <algorithm>
#include <string>

namespace atomc::smt {

/// Z3 takes over SIGINT during a check unless it is told not to, and would answer `unknown` to it.
inline z3::solver leavingSignals(z3::solver solver) {
  z3::params settings(solver.ctx());
  settings.set("ctrl_c", false);
  solver.set(settings);
  return solver;
}

/// Gives what `question` gets from Z3 before the deadline. Throws GaveUp if that has passed
/// already, or if Z3 fails.
template <class Question>
auto askZ3(z3::context &context, const Deadline &deadline, const Question &question) {
  constexpr double maxMilliseconds = 2e9; // Z3 takes an int.
  deadline.enforce();
  try {
    context.set("timeout",
                static_cast<int>(std::clamp(deadline.secondsLeft() * 1000, 1.0, maxMilliseconds)));
    return question();
  } catch (const z3::exception &failure) {
    deadline.enforce();
    throw GaveUp(std::string("Z3 failed: ") + failure.msg());
  }
}

} // namespace atomc::smt
