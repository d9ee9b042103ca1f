// The Cortex-M0 multiplies 16 bits by 16 into 32. One half limb times the low halves of a number,
// or times its high halves, gives products that lie side by side in whole limbs, and `muls` keeps
// the carry flag, so each costs one `muls` and one `adcs`. Low by low and high by high are summed
// in `even`. The mixed products belong 16 bits higher; they are summed in `odd`, which is shifted
// once, at the end.
//
// The workspace on the stack is: low halves, even, high halves, odd. r12 holds the distance from
// each of the first two to its twin, and r10 points to the column of `even` at which a row starts.
#include "targets/isa/thumb/kernels/kernels.h"
#include "targets/isa/thumb/kernels/sparse.h"

namespace atomc::target::cortex_m {
namespace {

/// The code for two limbs of a sweep.
constexpr unsigned pairCodeBytes = 14;

/// The frame of `mul` and `sqr`, and that of `reduce`, where Inverse stands for Factor.
enum Slot : unsigned {
  Result = 0,
  A = 4,
  Factor = 8,
  Inverse = 8,
  Modulus = 12,
  RowsToGo = 16,
  HighHalf = 20
};
constexpr int workspace = 24;

/// Places in the workspace, in numbers.
enum Area { LowHalves = 0, Even = 1, EvenTop = 2, HighHalves = 3, Odd = 4, OddTop = 5, End = 6 };

/// Where a row finds the halves: at the start of the workspace, or from r8 on.
enum class Halves { All, FromR8 };

/// The workspace lies above the frame of `mul` or `sqr`, and so above all that `reduce` pushes.
int offsetOf(const Writer &out, Area area) {
  return workspace + area * out.bytes + static_cast<int>(out.helperDepth());
}

void pointAt(Writer &out, Reg pointer, Area area) {
  out.addConstant(pointer, sp, offsetOf(out, area), r4);
}

void writeSweep(Writer &out) {
  const auto step = [&](unsigned width) {
    const Regs halves = bank(r4, width);
    const Regs columns = bank(r6, width);
    out.load(r1, halves);
    out.load(r2, columns);
    for (unsigned i = 0; i < width; ++i) {
      out.op("muls", {halves[i], r0, halves[i]});
      out.op("adcs", {columns[i], halves[i]});
    }
    out.store(r3, columns);
  };
  out.helper("sweep",
             "[r3] = [r2] + r0 * [r1] + the carry flag, for half limbs r0 and [r1].\n"
             "It skips r11 bytes of code, and so the limbs that they would take.",
             [&] {
               out.op("add", {pc, r11}, "a public distance, counted from the end of the nop");
               out.op("nop");
               out.unroll(out.limbs / 2, [&] { step(2); });
               if (out.limbs % 2)
                 step(1);
               out.op("bx", {lr});
             });
}

/// One sweep of r0 over the halves in `halves`, into `sum`, from the column at r2.
void sweep(Writer &out, Halves from, Area halves, Area sum) {
  const bool direct = from == Halves::All && offsetOf(out, halves) <= stackAddressLimit;
  if (from == Halves::FromR8)
    out.op("mov", {r1, r8});
  else
    pointAt(out, r1, direct ? halves : LowHalves);
  if (halves == HighHalves && !direct)
    out.op("add", {r1, r12});
  if (sum == Odd)
    out.op("add", {r2, r12});
  out.op("adds", {r3, r2, 0}, "clears the carry");
  out.call("sweep");
  // A sweep of low halves meets a full top limb, and starts the next one with its carry. One of
  // high halves meets only such a carry, to which a product of halves can be added.
  if (halves == LowHalves) {
    out.op("movs", {r4, 0});
    out.op("adcs", {r4, r4});
    out.op("str", {r4, at(r3)});
  }
}

/// Adds the limb r4 times the halves, at r10, and moves r10 up a limb.
void row(Writer &out, Halves from) {
  const bool spills = from == Halves::FromR8;
  out.op("uxth", {r0, r4});
  out.op("lsrs", {r4, r4, 16});
  spills ? out.op("str", {r4, at(sp, HighHalf)}) : out.op("mov", {r8, r4});
  out.op("mov", {r2, r10});
  sweep(out, from, LowHalves, Even);
  out.op("mov", {r2, r10});
  sweep(out, from, HighHalves, Odd);
  spills ? out.op("ldr", {r0, at(sp, HighHalf)}) : out.op("mov", {r0, r8});
  out.op("mov", {r2, r10});
  sweep(out, from, LowHalves, Odd);
  out.op("mov", {r2, r10});
  out.op("adds", {r2, 4});
  out.op("mov", {r10, r2});
  sweep(out, from, HighHalves, Even);
}

/// Splits the number at r1 into halves, and sets the registers for the first row.
void startRows(Writer &out) {
  out.comment("Split the limbs into halves.");
  pointAt(out, r0, LowHalves);
  pointAt(out, r2, HighHalves);
  out.forLimbs(out.limbs, 2, r4, [&](unsigned width) {
    const Regs limbs = bank(r4, width);
    const Regs lows = bank(r6, width);
    out.load(r1, limbs);
    for (unsigned i = 0; i < width; ++i) {
      out.op("uxth", {lows[i], limbs[i]});
      out.op("lsrs", {limbs[i], limbs[i], 16});
    }
    out.store(r0, lows);
    out.store(r2, limbs);
  });
  out.op("mov", {r10, r0});
  out.op("subs", {r2, r2, r0});
  out.op("mov", {r12, r2});
  out.op("movs", {r4, 0});
  out.op("mov", {r11, r4});
}

/// even += odd << 16, over `count` limbs from the given places, with r3 as the low 16 bits.
void merge(Writer &out, Area even, Area odd, unsigned count, const Writer::Body &carryIn = {}) {
  out.comment("even += odd << 16");
  pointAt(out, r0, odd);
  out.op("mov", {r1, r0});
  out.shiftPass(count, 16);
  pointAt(out, r0, even);
  out.op("mov", {r1, r0});
  pointAt(out, r2, odd);
  out.addPass(count, carryIn);
}

/// r4 = the limb of `even` at r2, r6 = what `odd` adds to it, and r5 = the whole limb of `odd`.
void loadColumn(Writer &out) {
  out.op("ldr", {r4, at(r2)});
  out.op("add", {r2, r12});
  out.op("ldr", {r5, at(r2)});
  out.op("lsls", {r6, r5, 16});
}

/// Adds the multiple of n that clears the low half of the sum. The slot A holds what each cleared
/// column passes to the next: the high half of its limb of `odd`, and a carry of 0 or 1.
void reductionRows(Writer &out) {
  out.op("movs", {r5, 0});
  const std::string head = out.label("row");
  out.op("str", {r5, at(sp, A)});
  out.op("mov", {r7, r5});
  out.op("mov", {r2, r10});
  loadColumn(out);
  out.op("adds", {r4, r4, r6});
  out.op("adds", {r4, r4, r7});
  out.op("ldr", {r5, at(sp, Inverse)});
  out.op("muls", {r4, r5, r4}, "the multiple of n that clears this column");
  row(out, Halves::All);
  out.op("mov", {r2, r10});
  out.op("subs", {r2, 4});
  loadColumn(out);
  out.op("lsrs", {r3, r5, 16});
  out.op("ldr", {r7, at(sp, A)});
  out.op("orrs", {r4, r6});
  out.op("orrs", {r4, r7});
  out.op("cmp", {r4, 1}, "the three sum to zero, so they carry unless all are zero");
  out.op("movs", {r5, 0});
  out.op("adcs", {r5, r3});
  out.countDown(RowsToGo, r4, head);
}

void writeReduce(Writer &out) {
  if (out.sparse)
    return writeSparseReduction(out, *out.sparse, workspace + Even * out.bytes);
  out.addConstant(r2, r3, out.bytes, r4);
  out.op("ldr", {r2, at(r2)});
  out.constant(r4, out.limbs);
  out.push({r0, r1, r2, r3, r4, lr}, "r, a carry, -1/n, m, the rows to go");
  out.comment("r keeps the high half of t, so that each row can start a new top limb.");
  pointAt(out, r1, EvenTop);
  out.copyPass();
  pointAt(out, r0, Odd);
  out.zeroPass(out.limbs);
  out.op("ldr", {r1, at(sp, Modulus)});
  startRows(out);
  reductionRows(out);
  out.op("subs", {r5, r5, r3});
  out.op("mov", {r8, r5}, "the last carry alone");
  merge(out, EvenTop, OddTop, out.limbs, [&] {
    out.op("mov", {r4, r8});
    out.op("cmp", {r4, 1});
  });
  out.pop(bank(r0, 5));
  out.op("mov", {r1, r0});
  pointAt(out, r2, EvenTop);
  out.call("add");
  out.pop({pc});
}

void writeHelpers(Writer &out) {
  writeSweep(out);
  out.helper(
      "reduce",
      "[r0] = t / R mod n, for m in r3. The caller's workspace holds low halves, the sum\n"
      "of the aligned products (even), high halves, and the sum of the mixed products (odd).\n"
      "t is in even.",
      [&] { writeReduce(out); });
}

/// Makes the frame, clears the first `zeros` limbs of both sums, and splits a.
void openFrame(Writer &out, unsigned rows, unsigned zeros) {
  out.reserve(End * out.bytes, r4, "the workspace");
  out.constant(r4, rows);
  out.push(bank(r0, 6), "r, a, the next factor, m, the rows to go, half a factor");
  for (const Area sum : {Even, Odd}) {
    pointAt(out, r0, sum);
    out.zeroPass(zeros);
  }
  startRows(out);
}

void rowOfNextFactor(Writer &out, Halves from) {
  out.op("ldr", {r2, at(sp, Factor)});
  out.load(r2, {r4});
  out.op("str", {r2, at(sp, Factor)});
  row(out, from);
}

void mergeProduct(Writer &out) {
  out.op("movs", {r3, 0});
  merge(out, Even, Odd, 2 * out.limbs);
}

void reduceProduct(Writer &out) {
  out.op("ldr", {r0, at(sp, Result)});
  out.op("ldr", {r3, at(sp, Modulus)});
  out.call("reduce");
}

void writeMul(Writer &out) {
  out.kernel("mul", mulContract, Writer::Saves::All, [&] {
    openFrame(out, out.limbs, out.limbs);
    const std::string head = out.label("row");
    rowOfNextFactor(out, Halves::All);
    out.countDown(RowsToGo, r4, head);
    mergeProduct(out);
    reduceProduct(out);
  });
}

/// Each limb times those above it. A sweep takes limbs in pairs, so the row of an even limb starts
/// at that limb's own halves, which are cleared.
void crossRows(Writer &out) {
  out.comment("The sum of a[i] * a[j] for i < j, two rows at a time.");
  pointAt(out, r1, LowHalves);
  out.op("mov", {r8, r1});
  const std::string head = out.label("rows");
  out.op("movs", {r4, 0});
  out.op("mov", {r1, r8});
  out.op("str", {r4, at(r1)});
  out.op("add", {r1, r12});
  out.op("str", {r4, at(r1)});
  rowOfNextFactor(out, Halves::FromR8);
  out.op("movs", {r4, 8});
  out.op("add", {r8, r4});
  out.op("add", {r10, r4});
  out.op("movs", {r4, pairCodeBytes});
  out.op("add", {r11, r4});
  rowOfNextFactor(out, Halves::FromR8);
  out.countDown(RowsToGo, r4, head);
}

void doubleAndAddSquares(Writer &out) {
  out.comment("odd = the square of each limb");
  pointAt(out, r0, Odd);
  out.op("ldr", {r1, at(sp, A)});
  out.forLimbs(out.limbs, 1, r4, [&](unsigned) {
    out.load(r1, {r5});
    out.op("uxth", {r4, r5});
    out.op("lsrs", {r5, r5, 16});
    out.op("movs", {r6, r4});
    out.op("muls", {r6, r5, r6});
    out.op("muls", {r4, r4, r4});
    out.op("muls", {r5, r5, r5});
    out.op("lsls", {r7, r6, 17});
    out.op("lsrs", {r6, r6, 15});
    out.op("adds", {r4, r4, r7});
    out.op("adcs", {r5, r6});
    out.store(r0, {r4, r5});
  });
  for (const Area sum : {Odd, Even}) {
    out.comment(sum == Odd ? "odd += even" : "even += odd");
    pointAt(out, r1, Even);
    pointAt(out, r2, Odd);
    out.op("mov", {r0, sum == Odd ? r2 : r1});
    out.addPass(2 * out.limbs);
  }
}

void writeSqr(Writer &out) {
  out.kernel("sqr", sqrContract, Writer::Saves::All, [&] {
    out.op("mov", {r3, r2});
    out.op("mov", {r2, r1});
    openFrame(out, out.limbs / 2, 2 * out.limbs);
    crossRows(out);
    mergeProduct(out);
    doubleAndAddSquares(out);
    reduceProduct(out);
  });
}

} // namespace

const Multiplier halfLimbMultiplier{writeHelpers, writeMul, writeSqr};

} // namespace atomc::target::cortex_m
