#pragma once

#include "targets/chips/target.h"

namespace atomc::target {

/// ARMv6-M, with the memory of the micro:bit's nRF51822: 256 KB of flash and 16 KB of RAM.
Target cortexM0Target();

/// ARMv7E-M without an FPU, with the memory of an STM32F407's main banks: 1 MB and 128 KB.
Target cortexM4Target();

} // namespace atomc::target
