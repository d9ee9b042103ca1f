#pragma once

#include "lower/program.h"

namespace atomc::lower {

/// Where a loop only chooses among the entries of a table, sums them once before the loop, and
/// gives that to each `choose_among`.
/// Then, where the point that one gives goes straight to `invert_if`, joins the two in
/// `choose_signed`, which rescales it only once.
void hoistTableSums(Function &function);

} // namespace atomc::lower
