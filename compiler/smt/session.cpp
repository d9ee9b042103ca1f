#include "smt/session.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace atomc::smt {

z3::solver leavingSignals(z3::solver solver) {
  z3::params settings(solver.ctx());
  settings.set("ctrl_c", false);
  solver.set(settings);
  return solver;
}

std::jthread interruptAt(z3::context &context, const Deadline &deadline) {
  return std::jthread([&context, deadline](const std::stop_token &answered) {
    // Z3 may miss an interruption that comes between two of its calls.
    constexpr double repeatSeconds = 0.01;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any waiting;
    const auto isAnswered = [&] { return answered.stop_requested(); };
    for (std::chrono::duration<double> wait(deadline.secondsLeft());
         !waiting.wait_for(lock, answered, wait, isAnswered);
         wait = std::chrono::duration<double>(std::max(deadline.secondsLeft(), repeatSeconds)))
      if (deadline.passed())
        context.interrupt();
  });
}

} // namespace atomc::smt
