#pragma once

#include "tests/arithmetics/layered_runtime.h"

/// The runtime of `--protect power` on this machine, where C stands in for the chips' assembly.
namespace atomc::test {

/// `portable`, with limbs of this size and a generator for the kernels that multiply by a code.
target::Target codedTarget(unsigned limbBits);

/// The arithmetic for such a target. Its other functions on codes have no text.
arithmetic::Arithmetic withKernelsInC(arithmetic::Arithmetic arithmetic);

} // namespace atomc::test
