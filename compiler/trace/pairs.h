#pragma once

#include "trace/detectors.h"

namespace atomc::trace {

/// Pairs that move together in the rows of one kind and not in the others, such as two uses of one
/// operand, or the two shares of a bit. Only the `settled` rows are searched.
std::vector<Pair> findPairs(const Columns &columns, const std::vector<Hypothesis> &hypotheses,
                            const std::vector<bool> &settled);

} // namespace atomc::trace
