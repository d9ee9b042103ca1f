#pragma once

#include "targets/isa/thumb/kernels/writer.h"

/// The generators of the functions in runtime/include/kernels.h.
namespace atomc::target::cortex_m {

KernelSet generateKernels(Dialect dialect, const KernelRequest &request);
KernelSet generateBinaryKernel(Dialect dialect, const KernelRequest &request, Kernel kernel);
std::string generateStackWipe(Dialect dialect, const std::string &symbol, unsigned bytes);

// Sums and shifts.
void writeAdd(Writer &out);
void writeSub(Writer &out);
void writeHalf(Writer &out);
void writeAddLimbs(Writer &out);
void writeSubLimbs(Writer &out);
void writeShiftRight(Writer &out);

// Moves. `gather` calls `cmov` unless the writer is wide.
void writeCopy(Writer &out);
void writeCmov(Writer &out);
void writeCswap(Writer &out);
void writeGather(Writer &out);
void writeIsZero(Writer &out);

/// One way to multiply. Each forms the double-length product, and then reduces it by Montgomery's
/// method to two numbers whose sum is below 2n, which `add` finishes.
struct Multiplier {
  void (*writeHelpers)(Writer &);
  void (*writeMul)(Writer &);
  void (*writeSqr)(Writer &);
};

/// One limb by one limb, in loops: the least code and stack, on either core.
extern const Multiplier compactMultiplier;
/// Four limbs at a time with `umaal`, for the Cortex-M4.
extern const Multiplier blockMultiplier;
/// Half limbs, for the Cortex-M0, whose multiplier gives only 32 bits. It needs two limbs or more.
extern const Multiplier halfLimbMultiplier;

/// For the Cortex-M4 and the odd n alone: `mul`, `sqr`, `add`, `sub` or `half`.
void writeBuiltInKernel(Writer &out, Kernel kernel, const mpz_class &n);

inline constexpr std::string_view mulContract = "mul(r, a, b, m): r = a * b / R mod n.";
inline constexpr std::string_view sqrContract = "sqr(r, a, m): r = a * a / R mod n.";

/// In ARMv6-M's instructions. `wide` also uses Thumb-2, `umaal` and unaligned loads.
CodeGenerator codeGenerator(bool wide);

} // namespace atomc::target::cortex_m
