#pragma once

#include "ir/schedule.h"

#include <algorithm>
#include <functional>

/// Questions about a function together with all that it calls.
namespace atomc::ir {

/// Whether the test holds of the function, or of one that it calls.
template <class Test> bool anyFunction(const Schedule &schedule, const Test &test) {
  return test(schedule) || std::ranges::any_of(schedule.callees, [&](const Callee &callee) {
           return anyFunction(callee.schedule, test);
         });
}

bool isRandomized(const Schedule &schedule);

/// What can make it give up: a sentence's text, in lower case.
std::string describeFailure(const Schedule &schedule);

/// A wrapper with each callee rewritten, and with the leaks that they then declare.
Schedule withCallees(Schedule schedule, const std::function<Schedule(const Callee &)> &rewrite);

} // namespace atomc::ir
