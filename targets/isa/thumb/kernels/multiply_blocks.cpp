// Operand scanning, four limbs of the multiplier at a time. They stay in r2 to r5 while a sweep
// passes over the other operand (r1) and the product (r0). r6 to r9 are a window on the four
// columns above the one that is being stored. `umaal` adds two limbs to a product, so that a
// sweep needs no other arithmetic and leaves the flags alone.
#include "targets/isa/thumb/kernels/kernels.h"

namespace atomc::target::cortex_m {
namespace {

constexpr unsigned blockLimbs = 4;
/// The code for two limbs of a sweep: eight `umaal` and three transfers.
constexpr unsigned pairCodeBytes = 4 * (2 * blockLimbs + 3);

/// The frame of `mul` and `sqr`. It starts with zeros, so that one `ldm` clears the window.
enum Slot : unsigned { Cursor = 16, ResultAndModulus = 24 };
constexpr int product = 32;

Regs block(unsigned width) {
  return bank(r2, width);
}

Regs window(unsigned width) {
  return bank(r6, width);
}

Regs temporaries(unsigned count) {
  Regs regs{r10, r11, r12, lr};
  regs.resize(count);
  return regs;
}

/// Adds limb * factors and the window to `column`, and moves the window up by one limb.
void multiplyLimb(Writer &out, Reg column, Reg limb, const Regs &factors) {
  const Regs carries = window(factors.size());
  for (unsigned i = 0; i < factors.size(); ++i)
    out.op("umaal", {i ? carries[i - 1] : column, carries[i], limb, factors[i]});
}

void sweep(Writer &out, unsigned width, unsigned length) {
  out.unroll(length / 2, [&] {
    out.load(r1, {r10, r11});
    out.peek(r0, {r12, lr});
    multiplyLimb(out, r12, r10, block(width));
    multiplyLimb(out, lr, r11, block(width));
    out.store(r0, {r12, lr});
  });
  if (length % 2) {
    out.load(r1, {r10});
    out.peek(r0, {r12});
    multiplyLimb(out, r12, r10, block(width));
    out.store(r0, {r12});
  }
}

/// Writes a row for each block of a number. `row` is told whether it is in a loop; if so it must
/// count down, and keep the flags from then on.
void forBlocks(Writer &out, const std::function<void(unsigned width, bool looping)> &row) {
  if (out.limbs >= 2 * blockLimbs) {
    const std::string head = out.label("row");
    row(blockLimbs, true);
    out.op("bne", {head});
  } else if (out.limbs >= blockLimbs) {
    row(blockLimbs, false);
  }
  if (out.limbs % blockLimbs)
    row(out.limbs % blockLimbs, false);
}

/// Clears `width` limbs of t. The first limbs of n and the quotient exchange their usual roles
/// while the quotient is found, one limb from each cleared column.
void reductionRow(Writer &out, unsigned width, bool looping) {
  out.op("ldm", {sp, Regs{r1, r2, r5}});
  if (looping) {
    out.op("subs", {r2, 1});
    out.op("str", {r2, at(sp, 4)});
  }
  out.peek(r1, temporaries(width));
  out.load(r0, window(width));
  out.op("mov", {r1, 0}, "stays zero, as each column is cleared");
  for (const Reg quotient : block(width)) {
    out.op("mul", {quotient, r6, r5});
    multiplyLimb(out, r1, quotient, temporaries(width));
  }
  out.op("ldr", {r1, at(sp)});
  out.op("add", {r1, r1, 4 * width});
  sweep(out, width, out.limbs - width);
  out.comment("The cleared limbs keep the window, which belongs one number higher.");
  out.op("sub", {r0, r0, out.bytes});
  out.store(r0, window(width));
}

void writeHelpers(Writer &out) {
  out.helper("reduce", "[r6] = t / R mod n, for the double-length t at r0 and m in r1.", [&] {
    out.op("ldr", {r5, at(r1, out.bytes)});
    out.constant(r2, out.limbs / blockLimbs);
    out.push({r1, r2, r5, r6, lr}, "m, the rows to go, -1/n, r");
    forBlocks(out, [&](unsigned width, bool looping) { reductionRow(out, width, looping); });
    out.op("mov", {r2, r0});
    out.op("sub", {r1, r0, out.bytes});
    out.pop(bank(r3, 4));
    out.op("mov", {r0, r6});
    out.call("add");
    out.pop({pc});
  });
}

/// Makes the frame from the cursor in r10 and r11, and clears the low half of t, at r0.
void openFrame(Writer &out, Reg modulus) {
  out.reserve(2 * out.bytes, r4, "t, the product");
  out.push({r0, modulus}, "r, m");
  for (const Reg zero : window(blockLimbs))
    out.op("movs", {zero, 0});
  out.push(bank(r6, 6), "four zeros, the cursor");
  out.addConstant(r0, sp, product, r4);
  out.forLimbs(out.limbs, blockLimbs, r4, [&](unsigned width) { out.store(r0, window(width)); });
  out.addConstant(r0, sp, product, r4);
}

void reduceProduct(Writer &out) {
  out.addConstant(r0, sp, product, r4);
  out.op("ldrd", {r6, r1, at(sp, ResultAndModulus)});
  out.call("reduce");
}

void productRow(Writer &out, unsigned width, bool looping) {
  out.op("ldm", {sp, bank(r6, 6)});
  out.load(r10, block(width));
  if (looping)
    out.op("subs", {r11, 1});
  out.op("strd", {r10, r11, at(sp, Cursor)});
  sweep(out, width, out.limbs);
  out.store(r0, window(width));
  out.op("sub", {r0, r0, out.bytes});
  out.op("sub", {r1, r1, out.bytes});
}

void writeMul(Writer &out) {
  out.kernel("mul", mulContract, Writer::Saves::All, [&] {
    out.op("mov", {r10, r2}, "the cursor: the next limbs of b, and the rows to go");
    out.constant(r11, out.limbs / blockLimbs);
    openFrame(out, r3);
    forBlocks(out, [&](unsigned width, bool looping) { productRow(out, width, looping); });
    reduceProduct(out);
  });
}

/// Loads the next block, and adds the products of its limbs with each other, each pair once.
void triangle(Writer &out, unsigned width) {
  const Regs columns = temporaries(width);
  out.peek(sp, window(width));
  out.load(r1, block(width));
  out.peek(r0, columns);
  for (unsigned i = 1; i < width; ++i)
    multiplyLimb(out, columns[i], block(width)[i], block(i));
  out.store(r0, columns);
}

/// A block times itself and the limbs above it. Each row is a block shorter than the last, and so
/// enters the unrolled sweep further on.
void crossRows(Writer &out, unsigned rows, unsigned lastWidth) {
  const std::string head = rows > 1 ? out.label("row") : "";
  triangle(out, blockLimbs);
  if (rows > 1) {
    out.op("ldr", {r10, at(sp, Cursor + 4)});
    out.op("add", {pc, r10}, "a public distance, counted from the end of the nop");
    out.op("nop");
  }
  sweep(out, blockLimbs, out.limbs - blockLimbs);
  out.store(r0, window(blockLimbs));
  out.op("ldrd", {r10, r11, at(sp, Cursor)});
  out.op("sub", {r0, r0, r10});
  out.op("sub", {r1, r1, r10});
  if (rows > 1) {
    out.op("sub", {r10, r10, 4 * blockLimbs});
    out.op("add", {r11, r11, blockLimbs / 2 * pairCodeBytes});
    out.op("strd", {r10, r11, at(sp, Cursor)});
    out.op("cmn", {r10, 4 * (blockLimbs - lastWidth)});
    out.op("bne", {head});
  }
}

void doubleAndAddSquares(Writer &out) {
  out.comment("t = 2t + the square of each limb. The flag carries for one, and r11 for the other.");
  out.addConstant(r0, sp, product, r4);
  out.op("sub", {r1, r1, out.bytes});
  const auto step = [&](unsigned width) {
    const Regs limbs = bank(r2, width);
    const Regs columns = bank(r5, 2 * width);
    out.load(r1, limbs);
    out.peek(r0, columns);
    for (const Reg column : columns)
      out.op("adcs", {column, column});
    for (unsigned i = 0; i < width; ++i) {
      out.op("umaal", {columns[2 * i], r11, limbs[i], limbs[i]});
      out.op("umaal", {columns[2 * i + 1], r11, lr, lr});
    }
    out.store(r0, columns);
  };
  out.forLimbs(out.limbs, 3, r4, step, [&] {
    out.op("mov", {lr, 0});
    out.op("adds", {r11, lr, 0});
  });
}

void writeSqr(Writer &out) {
  const unsigned rows = (out.limbs - 1) / blockLimbs;
  const unsigned lastWidth = out.limbs - rows * blockLimbs;
  out.kernel("sqr", sqrContract, Writer::Saves::All, [&] {
    out.constant(r10, rows ? out.bytes - 4 * blockLimbs : 0,
                 "the cursor: the bytes of a above this block,");
    out.constant(r11, 0, "and the bytes of code to skip");
    openFrame(out, r2);
    out.comment("t = the sum of a[i] * a[j] for i < j");
    if (rows)
      crossRows(out, rows, lastWidth);
    triangle(out, lastWidth);
    out.store(r0, window(lastWidth));
    doubleAndAddSquares(out);
    reduceProduct(out);
  });
}

} // namespace

const Multiplier blockMultiplier{writeHelpers, writeMul, writeSqr};

} // namespace atomc::target::cortex_m
