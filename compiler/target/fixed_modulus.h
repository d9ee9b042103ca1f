#pragma once

#include "target/runtime.h"

namespace atomc::target {

/// The Montgomery runtime at the bottom of every arithmetic. For a modulus that is built in, it may
/// have a reduction in C and an inverse of its own. `kernels` are the target's for this request.
Layer baseLayer(const Target &target, const RuntimeRequest &request, const KernelSet &kernels);

} // namespace atomc::target
