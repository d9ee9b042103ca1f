#pragma once

#include "targets/isa/sparse_modulus.h"
#include "targets/isa/x86-64/kernels/assembly.h"

/// Code for one modulus that has few signed words.
namespace atomc::target::x86 {

/// The modulus of the request, if code for it alone is faster.
std::optional<SparseModulus> sparseModulusFor(const KernelRequest &request, unsigned limbs);

/// Adds the multiple of n that clears the window, and divides by R. It needs `mulx`, and uses rax,
/// rbx, rdx, rbp and rsi. `inverse` is two limbs of -1/n, if the context has as many.
void clearWindowOfSparse(Assembly &out, const SparseModulus &n, const Limbs &window,
                         const std::optional<Limbs> &inverse);

/// The same on a double-length t in memory, whose high half becomes the result, with rbx as one
/// more limb. It uses rax, rdx and r8 to r10.
void reduceSparseInMemory(Assembly &out, const SparseModulus &n, const Limbs &t);

/// Writes `add`, `sub` or `half` in registers, or returns false if they do not suffice.
bool writeSparseSum(Assembly &out, const std::string &symbol, Kernel kernel,
                    const SparseModulus &n);

} // namespace atomc::target::x86
