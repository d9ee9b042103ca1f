#pragma once

#include "arithmetic/amns/system.h"
#include "arithmetic/arithmetic.h"

namespace atomc::amns {

/// The reduction of an ordinary product. With Montgomery's, an element is held times phi.
enum class Reduction { Montgomery, Barrett };

/// The runtime of runtime/amns for this system, directly on the Montgomery runtime of its prime.
arithmetic::Arithmetic arithmeticOf(const System &system, Reduction reduction);

} // namespace atomc::amns
