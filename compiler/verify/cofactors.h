#pragma once

#include "algebra/expression.h"
#include "support/deadline.h"

namespace atomc::verify {

/// A sum of multiples of the relations that expands to the goal, if dividing by them finds one. It
/// is a guess, until Z3 has proved the two equal.
std::optional<algebra::Expression> findMultiples(algebra::Expression goal,
                                                 const std::vector<algebra::Expression> &relations,
                                                 const Deadline &deadline);

} // namespace atomc::verify
