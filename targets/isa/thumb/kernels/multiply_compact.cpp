#include "targets/isa/thumb/kernels/kernels.h"

namespace atomc::target::cortex_m {
namespace {

/// The frame of `mul` and `sqr`, and that of `reduce`, where Inverse stands for B.
enum Slot : unsigned { Result = 0, A = 4, B = 8, Inverse = 8, Modulus = 12, RowsToGo = 16 };
constexpr int product = 20;

/// r4:r5 = r5 * r3 + [r0] + r4, from four products of halves.
void multiplyHalves(Writer &out) {
  out.op("uxth", {r6, r5});
  out.op("lsrs", {r5, r5, 16});
  out.op("lsrs", {r2, r3, 16});
  out.op("uxth", {r7, r3});
  out.op("muls", {r7, r6, r7}, "low by low");
  out.op("adds", {r4, r4, r7});
  out.op("muls", {r6, r2, r6}, "low by high");
  out.op("muls", {r2, r5, r2}, "high by high");
  out.op("uxth", {r7, r3});
  out.op("muls", {r5, r7, r5}, "high by low");
  out.op("movs", {r7, 0});
  out.op("adcs", {r2, r7});
  for (const Reg middle : {r5, r6}) {
    out.op("lsls", {r7, middle, 16});
    out.op("lsrs", {middle, middle, 16});
    out.op("adds", {r4, r4, r7});
    out.op("adcs", {r2, middle});
  }
  out.op("ldr", {r5, at(r0)});
  out.op("adds", {r5, r5, r4});
  out.op("movs", {r4, 0});
  out.op("adcs", {r4, r2});
}

void writeRow(Writer &out) {
  out.helper("row",
             "Adds r3 times the r2 limbs at r1, and the carry r4, to the limbs at r0.\n"
             "Advances r0 and r1, and leaves the carry in r4.",
             [&] {
               const std::string head = out.label("limb");
               if (out.dialect() == Dialect::V7EM) {
                 out.load(r1, {r6});
                 out.op("ldr", {r5, at(r0)});
                 out.op("umaal", {r5, r4, r6, r3});
               } else {
                 out.op("mov", {r12, r2});
                 out.load(r1, {r5});
                 multiplyHalves(out);
                 out.op("mov", {r2, r12});
               }
               out.store(r0, {r5});
               out.op("subs", {r2, 1});
               out.op("bne", {head});
               out.op("bx", {lr});
             });
}

/// Adds r3 times the number in the frame's slot at r0.
void fullRow(Writer &out, Slot number) {
  out.op("ldr", {r1, at(sp, number)});
  out.constant(r2, out.limbs);
  out.op("movs", {r4, 0});
  out.call("row");
}

void writeReduce(Writer &out) {
  out.addConstant(r2, r3, out.bytes, r4);
  out.op("ldr", {r2, at(r2)});
  out.constant(r4, out.limbs);
  out.push({r0, r1, r2, r3, r4, lr}, "r, t, -1/n, m, the rows to go");
  out.op("mov", {r0, r1});
  const std::string head = out.label("row");
  out.op("ldr", {r3, at(r0)});
  out.op("ldr", {r2, at(sp, Inverse)});
  out.op("muls", {r3, r2, r3}, "the multiple of n that clears this limb");
  fullRow(out, Modulus);
  out.addConstant(r0, r0, -out.bytes, r2);
  out.comment("The cleared limb keeps the carry, which belongs one number higher.");
  out.store(r0, {r4});
  out.countDown(RowsToGo, r2, head);
  out.op("mov", {r5, r0});
  out.pop(bank(r0, 5));
  out.op("mov", {r2, r5});
  out.call("add");
  out.pop({pc});
}

void writeHelpers(Writer &out) {
  writeRow(out);
  out.helper("reduce", "[r0] = t / R mod n, for the double-length t at r1 and m in r3.",
             [&] { writeReduce(out); });
}

/// Makes the frame, with `rows` to go and the first `zeros` limbs of the product cleared.
void openFrame(Writer &out, unsigned rows, unsigned zeros) {
  out.reserve(2 * out.bytes, r4, "t, the product");
  out.constant(r4, rows);
  out.push(bank(r0, 5), "r, a, b, m, the rows to go");
  out.addConstant(r0, sp, product, r4);
  out.zeroPass(zeros);
}

void reduceProduct(Writer &out) {
  out.op("ldr", {r0, at(sp, Result)});
  out.addConstant(r1, sp, product, r4);
  out.op("ldr", {r3, at(sp, Modulus)});
  out.call("reduce");
}

void writeMul(Writer &out) {
  out.kernel("mul", mulContract, Writer::Saves::Low, [&] {
    openFrame(out, out.limbs, out.limbs);
    const std::string head = out.label("row");
    out.addConstant(r0, r0, -out.bytes, r2);
    out.op("ldr", {r2, at(sp, B)});
    out.load(r2, {r3});
    out.op("str", {r2, at(sp, B)});
    fullRow(out, A);
    out.store(r0, {r4});
    out.countDown(RowsToGo, r2, head);
    reduceProduct(out);
  });
}

void addCrossProducts(Writer &out) {
  out.comment("t = the sum of a[i] * a[j] for i < j");
  out.addConstant(r0, sp, product, r4);
  const std::string head = out.label("row");
  out.op("adds", {r0, 4});
  out.load(r1, {r3});
  out.op("ldr", {r2, at(sp, RowsToGo)}, "also the length of this row");
  out.op("movs", {r4, 0});
  out.call("row");
  out.store(r0, {r4});
  out.op("ldr", {r2, at(sp, RowsToGo)});
  out.op("lsls", {r2, r2, 2});
  out.op("subs", {r0, r0, r2});
  out.op("subs", {r1, r1, r2});
  out.countDown(RowsToGo, r2, head);
  out.comment("t += t");
  out.addConstant(r0, sp, product, r4);
  out.op("mov", {r1, r0});
  out.op("mov", {r2, r0});
  out.addPass(2 * out.limbs);
}

void addSquares(Writer &out) {
  out.comment("t += the square of each limb");
  out.addConstant(r0, sp, product, r4);
  out.op("ldr", {r1, at(sp, A)});
  out.constant(r2, out.limbs);
  out.op("str", {r2, at(sp, RowsToGo)});
  out.op("movs", {r4, 0});
  const std::string head = out.label("square");
  out.op("ldr", {r3, at(r1)});
  out.op("movs", {r2, 1});
  out.call("row");
  out.op("ldr", {r5, at(r0)});
  out.op("adds", {r5, r5, r4});
  out.store(r0, {r5});
  out.op("movs", {r4, 0});
  out.op("adcs", {r4, r4});
  out.countDown(RowsToGo, r2, head);
}

void writeSqr(Writer &out) {
  out.kernel("sqr", sqrContract, Writer::Saves::Low, [&] {
    out.op("mov", {r3, r2});
    openFrame(out, out.limbs - 1, 2 * out.limbs);
    if (out.limbs > 1)
      addCrossProducts(out);
    addSquares(out);
    reduceProduct(out);
  });
}

} // namespace

const Multiplier compactMultiplier{writeHelpers, writeMul, writeSqr};

} // namespace atomc::target::cortex_m
