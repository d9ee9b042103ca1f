#pragma once

#include "targets/chips/target.h"

namespace atomc::target {

/// The machine that atomc runs on: assembly kernels on x86-64, and 64-bit C elsewhere.
Target hostTarget();

} // namespace atomc::target
