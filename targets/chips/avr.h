#pragma once

#include "targets/chips/target.h"

namespace atomc::target {

/// The ATmega2560, under avr-gcc's ABI.
Target avrTarget();

} // namespace atomc::target
