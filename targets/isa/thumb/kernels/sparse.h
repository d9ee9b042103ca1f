#pragma once

#include "targets/isa/thumb/kernels/writer.h"

/// Kernels for one modulus that has few signed words.
namespace atomc::target::cortex_m {

/// The modulus of the request, if code for it alone is faster.
std::optional<SparseModulus> sparseModulusFor(Dialect dialect, const KernelRequest &request);

/// For the Cortex-M0: the body of a helper that puts t / R mod n at r0, for m in r3. On entry, t is
/// that many bytes above sp.
void writeSparseReduction(Writer &out, const SparseModulus &n, unsigned productOffset);

} // namespace atomc::target::cortex_m
