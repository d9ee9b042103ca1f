#include "targets/isa/thumb/kernels/writer.h"

namespace atomc::target::cortex_m {
namespace {

/// A pass up to this long is unrolled whole. A longer one loops over runs that are short enough
/// for a Thumb-1 conditional branch.
constexpr unsigned unrolledLimbs = 32;
constexpr unsigned limbsPerRun = 8;

} // namespace

void Writer::forLimbs(unsigned count, unsigned width, Reg scratch,
                      const std::function<void(unsigned)> &step, const Body &before) {
  if (small)
    width = 1;
  const unsigned blocks = small ? 1 : (dialect() == Dialect::V7EM ? 2 : 1) * limbsPerRun / width;
  const unsigned runs = count > (small ? 1 : unrolledLimbs) ? count / (blocks * width) : 0;
  // `subs` would lose the carry, so r12 counts down by instructions that set no flag.
  if (runs && dialect() == Dialect::V7EM) {
    constant(r12, runs);
  } else if (runs) {
    constant(scratch, runs);
    op("mov", {r12, scratch});
    op("movs", {scratch, 0});
    op("mvns", {scratch, scratch});
    op("mov", {lr, scratch});
  }
  if (before)
    before();
  if (runs) {
    const std::string head = label("limbs");
    unroll(blocks, [&] { step(width); });
    if (dialect() == Dialect::V7EM) {
      op("sub", {r12, r12, 1});
      op("tst", {r12, r12});
    } else {
      op("add", {r12, lr});
      op("mov", {scratch, r12});
      op("tst", {scratch, scratch});
    }
    op("bne", {head});
  }
  const unsigned rest = count - runs * blocks * width;
  unroll(rest / width, [&] { step(width); });
  if (rest % width)
    step(rest % width);
}

void Writer::carryPass(unsigned count, std::string_view mnemonic, bool masked,
                       const Body &carryIn) {
  const auto step = [&](unsigned width) {
    const Regs a = bank(r4, width);
    const Regs b = bank(wide ? r8 : r6, width);
    load(r1, a);
    load(r2, b);
    for (unsigned i = 0; i < width; ++i) {
      if (masked)
        op("ands", {b[i], r3});
      op(mnemonic, {a[i], b[i]});
    }
    store(r0, a);
  };
  forLimbs(count, wide ? 4 : 2, r4, step, [&] {
    if (carryIn)
      return carryIn();
    // A constant, since a pointer may be secret.
    op("movs", {r4, 0});
    op(mnemonic == "adcs" ? "adds" : "subs", {r4, 0}, "nothing to carry yet");
  });
}

void Writer::addPass(unsigned count, const Body &carryIn) {
  carryPass(count, "adcs", false, carryIn);
}

void Writer::subPass(unsigned count) {
  carryPass(count, "sbcs", false, {});
}

void Writer::maskedSubPass() {
  carryPass(limbs, "sbcs", true, {});
}

void Writer::maskedAddPass() {
  if (!wide)
    return carryPass(limbs, "adcs", true, {});
  op("lsrs", {r3, r3, 31}, "umaal masks, by this bit, as it adds");
  op("mov", {lr, 0}, "the carry");
  forLimbs(limbs, 4, r4, [&](unsigned width) {
    const Regs a = bank(r4, width);
    const Regs b = bank(r8, width);
    load(r1, a);
    load(r2, b);
    for (unsigned i = 0; i < width; ++i)
      op("umaal", {a[i], lr, b[i], r3});
    store(r0, a);
  });
}

void Writer::maskedAddCarry(Reg mask) {
  if (wide)
    return op("rsb", {mask, lr, 0}, "the carry as a mask");
  op("sbcs", {mask, mask});
  op("mvns", {mask, mask}, "the carry as a mask");
}

void Writer::shiftPass(unsigned count, unsigned bits) {
  forLimbs(count, wide ? 8 : 3, r4, [&](unsigned width) {
    const Regs in = bank(r4, width);
    const Regs out = bank(r3, width);
    load(r1, in);
    for (unsigned i = 0; i < width; ++i) {
      if (i > 0)
        op("lsrs", {out[i], out[i], bits});
      if (dialect() == Dialect::V7EM) {
        op("orr", {out[i], out[i], in[i], "lsl #" + std::to_string(32 - bits)});
      } else {
        op("lsls", {r7, in[i], 32 - bits});
        op("orrs", {out[i], r7});
      }
    }
    store(r0, out);
    op("lsrs", {r3, in.back(), bits});
  });
}

void Writer::copyPass() {
  forLimbs(limbs, wide ? 8 : 4, r4, [&](unsigned width) {
    load(r1, bank(r4, width));
    store(r0, bank(r4, width));
  });
}

void Writer::zeroPass(unsigned count) {
  const unsigned widest = small ? 1 : 4;
  forLimbs(
      count, widest, r3, [&](unsigned width) { store(r0, bank(r4, width)); },
      [&] {
        for (const Reg zero : bank(r4, widest))
          op("movs", {zero, 0});
      });
}

} // namespace atomc::target::cortex_m
