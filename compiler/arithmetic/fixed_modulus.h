#pragma once

#include "arithmetic/runtime.h"

namespace atomc::arithmetic {

/// The Montgomery runtime at the bottom of every arithmetic. For a modulus that is built in, it may
/// have a reduction in C and an inverse of its own. `kernels` are the target's for this request.
Layer baseLayer(const target::Target &target, const RuntimeRequest &request,
                const target::KernelSet &kernels);

} // namespace atomc::arithmetic
