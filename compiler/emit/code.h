#pragma once

#include "arithmetic/runtime.h"
#include "emit/layout.h"
#include "emit/package.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace atomc::emit {

/// A lowered program with the runtime that it calls, before either is written out.
struct Code {
  lower::Program program;
  arithmetic::Runtime runtime;
  Layout layout;
  // As in Interface.
  bool randomized = false;
  std::vector<analysis::QueuePlan> queues;
  std::vector<analysis::TableSize> tables;
  /// As in Package.
  std::vector<Package> parts;
};

/// `lowerWith` is given the options that suit the schedule. The runtime's symbols start with
/// PREFIX_rt_.
Code makeCode(const ir::Schedule &schedule, const Settings &settings, const std::string &prefix,
              llvm::function_ref<lower::Program(const lower::Options &)> lowerWith);

/// As Interface::tableLengths.
std::set<unsigned> tableLengthsOf(const lower::Program &program);

} // namespace atomc::emit
