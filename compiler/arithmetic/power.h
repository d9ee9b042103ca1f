#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// The arithmetic with what `--protect power` adds: the functions on codes, these circuits by their
/// names, and selections that give a fresh form of the chosen element.
Arithmetic withPowerProtection(Arithmetic arithmetic,
                               std::map<std::string, target::Circuit> circuits);

} // namespace atomc::arithmetic
