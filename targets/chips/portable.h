#pragma once

#include "targets/chips/target.h"

namespace atomc::target {

/// C99 with no assembly, for any machine.
Target portableTarget();

} // namespace atomc::target
