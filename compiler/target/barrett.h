#pragma once

#include "target/arithmetic.h"

namespace atomc::target {

/// Barrett's reduction, for any odd modulus, which may be secret.
Arithmetic barrettArithmetic();

} // namespace atomc::target
