#pragma once

#include "machine/architecture.h"

namespace atomc::audit {

namespace avr {
/// The registers after r0 to r31. The flags are in the order of their bits in SREG.
enum Register : unsigned { C = 32, Z, N, V, S, H, T, I, SP, RAMPZ, EIND, Link };
} // namespace avr

/// The ATmega2560, with avr-gcc's calling convention.
const Architecture &avrArchitecture();

} // namespace atomc::audit
