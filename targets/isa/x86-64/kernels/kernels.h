#pragma once

#include "targets/isa/x86-64/kernels/sparse.h"

namespace atomc::target::x86 {

/// Products work on `blocks` blocks of `width` limbs, as many as stay in registers.
struct Shape {
  unsigned width = 0;
  unsigned blocks = 0;
  /// The modulus, if the kernels are for that one alone.
  std::optional<SparseModulus> sparse;

  unsigned limbs() const { return width * blocks; }
  /// A narrow row takes less time than finding the next multiplier of the reduction, so there they
  /// are found in pairs.
  unsigned inverseLimbs() const { return width >= 4 && width <= 6 ? 2 : 1; }
  /// The fields after n in an `atomc_modulus`.
  Limbs inverse(const Limbs &modulus) const { return modulus.from(limbs()); }
  std::string features(const Limbs &modulus) const { return inverse(modulus)[inverseLimbs()]; }
};

/// Each writes one function of runtime/include/kernels.h.
using KernelWriter = void(Assembly &out, const std::string &symbol, const Shape &shape);
KernelWriter writeMul, writeSqr;
KernelWriter writeAdd, writeSub, writeHalf, writeAddLimbs, writeSubLimbs, writeShiftRight,
    writeIsZero;
KernelWriter writeCopy, writeCmov, writeCswap, writeGather;

/// r = t mod n, where t is below 2n and has the register `top`, 0 or 1, as one more limb.
void reduceOnce(Assembly &out, const Limbs &r, const Limbs &t, const std::string &top,
                const Limbs &n, const Limbs &scratch, unsigned limbs);

/// `mul`, `sqr` or `add` of GF(2^m).
void writeBinaryKernel(Assembly &out, const std::string &symbol, Kernel kernel,
                       const mpz_class &polynomial, const Shape &shape);

void writeCpuFeatures(Assembly &out, const std::string &symbol);
std::string generateStackWipe(const std::string &symbol, unsigned bytes);

} // namespace atomc::target::x86
