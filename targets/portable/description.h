#pragma once

#include "target/target.h"

namespace atomc::target {

/// C99 with no assembly, for any machine.
Target portableTarget();

} // namespace atomc::target
