#pragma once

#include "ir/schedule.h"
#include "lower/options.h"
#include "lower/program.h"

#include <set>

namespace atomc::lower {

/// The functions of the C interface, and the worker that they call. Throws Error if an integer
/// does not fit 64 bits.
Program lowerSchedule(const ir::Schedule &schedule, const Options &options);

/// The function that those of the C interface call to run the schedule, or another function.
inline std::string workerSymbol(const std::string &name, const std::string &function = "schedule") {
  return name + "_run_" + function;
}

/// The functions of the runtime that a program calls.
std::set<std::string> runtimeCallsOf(const Program &program);

} // namespace atomc::lower
