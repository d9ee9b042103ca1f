#include "ir/call_graph.h"

#include "ir/operation.h"
#include "ir/randomness.h"

namespace atomc::ir {

bool isRandomized(const Schedule &schedule) {
  return anyFunction(schedule, [](const Schedule &each) { return drawsRandom(each.body); });
}

std::string describeFailure(const Schedule &schedule) {
  const bool overflows =
      anyFunction(schedule, [](const Schedule &each) { return !each.queues.empty(); });
  // By itself, a schedule with a bound on its scalar blames the exponent.
  const bool meetsException =
      schedule.points ? !schedule.points->margin : anyFunction(schedule, mayMeetException);
  return std::string(meetsException ? "the formulas met an exceptional case, or " : "") +
         (overflows ? "a queue overflowed, or " : "") + "a 'fail if' fired";
}

Schedule withCallees(Schedule schedule, const std::function<Schedule(const Callee &)> &rewrite) {
  assert(schedule.isWrapper() || schedule.isOperation());
  schedule.leaksRounds = schedule.leaksDrain = false;
  schedule.mayFail = schedule.isOperation() && schedule.operation->declaresFailure;
  for (Callee &callee : schedule.callees) {
    callee.schedule = rewrite(callee);
    schedule.leaksRounds |= callee.schedule.leaksRounds;
    schedule.leaksDrain |= callee.schedule.leaksDrain;
    // A blinded exponent may pass the bound below which formulas are sure to meet no exception.
    schedule.mayFail |= callee.schedule.mayFail || mayMeetException(callee.schedule);
  }
  return schedule;
}

} // namespace atomc::ir
