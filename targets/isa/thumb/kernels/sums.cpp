#include "targets/isa/thumb/kernels/kernels.h"

namespace atomc::target::cortex_m {
namespace {

/// After a pass that wrote r, points r0 and r1 at r again.
void rewindResult(Writer &out) {
  out.addConstant(r0, r0, -out.bytes, r4);
  out.op("mov", {r1, r0});
}

/// Shifts [r0] right by one bit, under the mask in r2.
void shiftUnderMask(Writer &out) {
  out.op("mov", {r1, r0});
  out.load(r1, {r3});
  out.op("lsrs", {r3, r3, 1});
  out.shiftPass(out.limbs - 1, 1);
  out.op("lsls", {r2, r2, 31});
  out.op("orrs", {r3, r2});
  out.op("str", {r3, at(r0)});
}

} // namespace

void writeAdd(Writer &out) {
  out.kernel("add", "add(r, a, b, m): r = a + b mod n, for a + b below 2n.", out.passSaves(), [&] {
    out.comment("r = a + b");
    out.addPass(out.limbs);
    out.op("mov", {r2, r3});
    out.op("sbcs", {r3, r3}, "set unless the sum carried");
    out.comment("r -= n");
    rewindResult(out);
    out.subPass(out.limbs);
    out.op("sbcs", {r4, r4});
    out.op("ands", {r3, r4}, "set if the sum was below n");
    out.comment("r += n & mask");
    rewindResult(out);
    out.addConstant(r2, r2, -out.bytes, r4);
    out.maskedAddPass();
  });
}

void writeSub(Writer &out) {
  out.kernel("sub", "sub(r, a, b, m): r = a - b mod n.", out.passSaves(), [&] {
    out.comment("r = a - b");
    out.subPass(out.limbs);
    out.op("mov", {r2, r3});
    out.op("sbcs", {r3, r3}, "set if that borrowed");
    out.comment("r += n & mask");
    rewindResult(out);
    out.maskedAddPass();
  });
}

void writeHalf(Writer &out) {
  out.kernel("half", "half(r, a, m): r = a / 2 mod n.", out.passSaves(), [&] {
    out.op("ldr", {r3, at(r1)});
    out.op("lsls", {r3, r3, 31});
    out.op("asrs", {r3, r3, 31}, "set if a is odd");
    out.comment("r = a + (n & mask)");
    out.maskedAddPass();
    out.maskedAddCarry(r2);
    out.comment("r >>= 1");
    out.addConstant(r0, r0, -out.bytes, r4);
    shiftUnderMask(out);
  });
}

void writeAddLimbs(Writer &out) {
  out.kernel("add_limbs", "add_limbs(r, a, b, mask): r = a + (b & mask). Returns the carry.",
             out.passSaves(), [&] {
               out.maskedAddPass();
               out.maskedAddCarry(r0);
             });
}

void writeSubLimbs(Writer &out) {
  out.kernel("sub_limbs", "sub_limbs(r, a, b, mask): r = a - (b & mask). Returns the borrow.",
             out.passSaves(), [&] {
               out.maskedSubPass();
               out.op("sbcs", {r0, r0}, "the borrow as a mask");
             });
}

void writeShiftRight(Writer &out) {
  out.kernel("shift_right",
             "shift_right(r, top): shifts r right by one bit, under top. Returns the lost bit.",
             out.passSaves(), [&] {
               out.op("ldr", {r3, at(r0)});
               out.push({r3}, "the lowest limb");
               out.op("mov", {r2, r1});
               shiftUnderMask(out);
               out.pop({r0});
               out.op("lsls", {r0, r0, 31});
               out.op("asrs", {r0, r0, 31});
             });
}

} // namespace atomc::target::cortex_m
