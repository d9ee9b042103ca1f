#pragma once

#include "targets/isa/sparse_modulus.h"
#include "targets/isa/thumb/kernels/assembler.h"

namespace atomc::target::cortex_m {

/// An assembler that knows the size of a number, and writes the passes over limbs that kernels
/// are made of. A pass advances its pointers, and may change r4 to r7, r12 and lr, and r8 to r11
/// as well if the writer is `wide`.
class Writer : public Assembler {
public:
  Writer(Dialect dialect, std::string prefix, unsigned limbs, Optimize optimize)
      : Assembler(dialect, std::move(prefix)), limbs(limbs), bytes(static_cast<int>(4 * limbs)),
        small(optimize == Optimize::Size), wide(dialect == Dialect::V7EM && !small) {}

  const unsigned limbs;
  const int bytes;
  /// Whether a pass takes one limb at a time, in a loop.
  const bool small;
  /// Whether passes use the high registers and the DSP instructions.
  const bool wide;
  /// The modulus, if the kernels are for that one alone.
  std::optional<SparseModulus> sparse;

  /// What a kernel made of passes must save.
  Saves passSaves() const { return wide ? Saves::All : Saves::Low; }

  /// Writes `step` for blocks of at most `width` limbs, `count` limbs in all. The carry flag goes
  /// from `before`, through each step, to the code that follows. `scratch` is free between steps.
  void forLimbs(unsigned count, unsigned width, Reg scratch,
                const std::function<void(unsigned)> &step, const Body &before = {});

  /// [r0] = [r1] + [r2] and [r0] = [r1] - [r2], with the carry flag as `adcs` and `sbcs` leave it.
  /// `carryIn`, if given, sets the flag first.
  void addPass(unsigned count, const Body &carryIn = {});
  void subPass(unsigned count);
  /// The same with [r2] masked by r3, over one number.
  void maskedSubPass();
  /// This one may change r3, and leaves its carry for `maskedAddCarry` to make a mask of.
  void maskedAddPass();
  void maskedAddCarry(Reg mask);

  /// For each limb x of [r1], stores r3 | x << (32 - bits) at [r0] and makes r3 x >> bits.
  void shiftPass(unsigned count, unsigned bits);
  /// [r0] = [r1], over one number.
  void copyPass();
  /// [r0] = 0. It may change r3.
  void zeroPass(unsigned count);

private:
  void carryPass(unsigned count, std::string_view mnemonic, bool masked, const Body &carryIn);
};

} // namespace atomc::target::cortex_m
