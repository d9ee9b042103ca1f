#pragma once

#include "trace/comparison.h"
#include "trace/record.h"

#include <llvm/Support/JSON.h>

namespace atomc::trace {

/// A recording, how it was made, and what it shows.
struct Study {
  const ir::Schedule &schedule;
  const emit::Settings &settings;
  const Experiment &experiment;
  double alpha;
  const Recording &recording;
  const Comparison &comparison;
};

/// As --model spells it.
const char *nameOf(simulator::LeakageModel model);

void printReport(llvm::raw_ostream &out, const Study &study);
llvm::json::Object toJson(const Study &study);

/// The arrays, the inputs and the plot, and last a manifest that holds the report.
std::vector<emit::File> makeFiles(const Study &study);

} // namespace atomc::trace
