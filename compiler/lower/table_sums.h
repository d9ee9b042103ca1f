#pragma once

#include "lower/program.h"

namespace atomc::lower {

/// Where a loop only chooses among the entries of a table, sums them once before the loop, and
/// gives that to each `choose_among`.
void hoistTableSums(Function &function);

} // namespace atomc::lower
