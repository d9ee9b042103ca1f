#pragma once

#include "support/deadline.h"

#include <z3++.h>

#include <string>
#include <thread>

namespace atomc::smt {

/// Z3 takes over SIGINT during a check unless it is told not to, and would answer `unknown` to it.
z3::solver leavingSignals(z3::solver solver);

/// Interrupts Z3 from the deadline on, for as long as the returned thread lives. Z3's own `timeout`
/// does not serve: in 4.8.12 it deadlocks if a tactic starts a timer just after that one has fired.
[[nodiscard]] std::jthread interruptAt(z3::context &context, const Deadline &deadline);

/// Gives what `question` gets from Z3 before the deadline. Throws GaveUp if that has passed, or if
/// Z3 fails. The context may then stay interrupted, and answer nothing but `unknown`.
template <class Question>
auto askZ3(z3::context &context, const Deadline &deadline, const Question &question) {
  deadline.enforce();
  try {
    std::jthread alarm = interruptAt(context, deadline);
    auto answer = question();
    alarm = {};
    deadline.enforce();
    return answer;
  } catch (const z3::exception &failure) {
    deadline.enforce();
    throw GaveUp(std::string("Z3 failed: ") + failure.msg());
  }
}

} // namespace atomc::smt
