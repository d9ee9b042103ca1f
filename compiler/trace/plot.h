#pragma once

#include "trace/comparison.h"

#include <llvm/Support/raw_ostream.h>

namespace atomc::trace {

/// Draws the first rounds of a trace, the mean round of each label, and Welch's t.
void writePlot(llvm::raw_ostream &out, const std::string &title, const Trace &trace,
               const Comparison &comparison);

} // namespace atomc::trace
