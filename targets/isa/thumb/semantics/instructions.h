#pragma once

#include "machine/architecture.h"

namespace atomc::audit {

namespace thumb {
/// The registers after r0 to r12. A Cortex-M0 has none from Q on.
enum Register : unsigned { SP = 13, LR, PC, N, Z, C, V, PRIMASK, Q, GE, S0 };
} // namespace thumb

/// With the Arm procedure call standard.
const Architecture &cortexM0Architecture();
const Architecture &cortexM3Architecture();
const Architecture &cortexM4Architecture();
const Architecture &cortexM23Architecture();
const Architecture &cortexM33Architecture();

} // namespace atomc::audit
