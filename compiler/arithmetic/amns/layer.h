#pragma once

#include "arithmetic/amns/system.h"
#include "arithmetic/arithmetic.h"

namespace atomc::amns {

/// The reduction of an ordinary product. With Montgomery's, an element is held times phi.
enum class Reduction { Montgomery, Barrett };

/// A fresh form is three times as large as a reduced one, so it divides the headroom by this.
constexpr unsigned freshGrowth = 9;
/// Two such forms must be fit to add.
constexpr unsigned freshHeadroom = 2 * freshGrowth;

/// The runtime of runtime/amns for this system, directly on the Montgomery runtime of its prime.
arithmetic::Arithmetic arithmeticOf(const System &system, Reduction reduction,
                                    arithmetic::Forms forms = arithmetic::Forms::Any);

} // namespace atomc::amns
