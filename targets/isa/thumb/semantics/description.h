#pragma once

#include "machine/architecture.h"

namespace atomc::machine::thumb {

/// The registers after r0 to r12. A baseline core has none from Q on.
enum Register : unsigned { SP = 13, LR, PC, N, Z, C, V, PRIMASK, Q, GE, S0 };

/// A Cortex-M, with the Arm procedure call standard.
Architecture describe(const target::Core &core);

} // namespace atomc::machine::thumb
