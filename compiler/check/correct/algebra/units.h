#pragma once

#include "check/correct/algebra/series.h"

namespace atomc::audit::exact {

/// Proves that a routine gives elements that are units, from the contracts on elements of its
/// calls. Throws GaveUp.
///
/// A unit is what no prime of n divides. So it takes any one such prime p, and follows which values
/// are multiples of p. Where the contracts leave that open, it tries both.
void proveUnits(const Vocabulary &vocabulary, const Signature &signature, const Words &words,
                const Calls &calls);

} // namespace atomc::audit::exact
