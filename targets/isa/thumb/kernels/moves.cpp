#include "targets/isa/thumb/kernels/kernels.h"

#include <algorithm>

namespace atomc::target::cortex_m {
namespace {

/// Makes `sel` take its first operand if the mask is set, and else its second.
void selectByMask(Writer &out, Reg mask) {
  out.op("uadd8", {mask, mask, mask}, "the mask becomes the GE flags, which steer sel");
}

void swapLimbs(Writer &out, unsigned width) {
  const Regs a = bank(r3, width);
  const Regs b = bank(r6, width);
  const Regs newA = out.wide ? bank(r9, width) : a;
  out.peek(r0, a);
  out.peek(r1, b);
  for (unsigned i = 0; i < width; ++i) {
    if (out.wide) {
      out.op("sel", {newA[i], b[i], a[i]});
      out.op("sel", {b[i], a[i], b[i]});
    } else {
      out.op("movs", {r5, a[i]});
      out.op("eors", {r5, b[i]});
      out.op("ands", {r5, r2});
      out.op("eors", {a[i], r5});
      out.op("eors", {b[i], r5});
    }
  }
  out.store(r0, newA);
  out.store(r1, b);
}

enum GatherSlot : unsigned { ResultAndEntry = 0, LastNumber = 8, BlocksToGo = 12 };

/// Gathers the next `width` limbs, which r1 points to in the last entry, and stores them.
void gatherColumns(Writer &out, unsigned width) {
  const Regs chosen = bank(r4, width);
  out.op("ldr", {r2, at(sp, LastNumber)});
  const std::string head = out.label("entry");
  out.op("usub16", {r0, r2, r3}, "GE if this entry is not below the index");
  for (unsigned done = 0; done < width; done += 3) {
    Regs loaded{r0, r12, lr};
    loaded.resize(std::min(3U, width - done));
    out.load(r1, loaded);
    for (unsigned i = 0; i < loaded.size(); ++i)
      out.op("sel", {chosen[done + i], loaded[i], chosen[done + i]});
  }
  out.op("sub", {r1, r1, out.bytes + 4 * width});
  out.op("subs", {r2, r2, "#0x10001"});
  out.op("bcs", {head});
  out.op("ldrd", {r0, r1, at(sp, ResultAndEntry)});
  out.store(r0, chosen);
  out.op("add", {r1, r1, 4 * width});
  out.op("strd", {r0, r1, at(sp, ResultAndEntry)});
}

/// Keeps eight limbs of the result in registers while it passes down the table. Entries replace
/// them until it has passed the index.
void gatherInRegisters(Writer &out) {
  constexpr unsigned width = 8;
  out.op("subs", {r2, 1});
  out.constant(r4, out.bytes);
  out.op("mla", {r1, r2, r4, r1}, "the last entry");
  out.op("orr", {r2, r2, r2, "lsl #16"}, "usub16 compares both halves");
  out.op("orr", {r3, r3, r3, "lsl #16"});
  out.constant(r4, out.limbs / width);
  out.push({r0, r1, r2, r4}, "r, the last entry, its number, the blocks to go");
  if (out.limbs >= width) {
    const std::string head = out.label("block");
    gatherColumns(out, width);
    out.countDown(BlocksToGo, r2, head);
  }
  if (out.limbs % width)
    gatherColumns(out, out.limbs % width);
}

void gatherByMoves(Writer &out) {
  out.op("mov", {r4, r0});
  out.op("mov", {r5, r1});
  out.op("mov", {r6, r2});
  out.op("mov", {r7, r3});
  const std::string head = out.label("entry");
  out.op("subs", {r7, 1});
  out.op("sbcs", {r2, r2}, "set once, as the index passes zero");
  out.op("mov", {r0, r4});
  out.op("mov", {r1, r5});
  out.call("cmov");
  out.addConstant(r5, r5, out.bytes, r0);
  out.op("subs", {r6, 1});
  out.op("bne", {head});
}

} // namespace

void writeCopy(Writer &out) {
  out.kernel("copy", "copy(r, a): r = a.", out.passSaves(), [&] { out.copyPass(); });
}

void writeCmov(Writer &out) {
  out.kernel("cmov", "cmov(r, a, mask): r = a if the mask is set.", out.passSaves(), [&] {
    if (out.wide)
      selectByMask(out, r2);
    out.op("mov", {r3, r0});
    out.forLimbs(out.limbs, out.wide ? 4 : 2, r4, [&](unsigned width) {
      const Regs r = bank(r4, width);
      const Regs a = bank(out.wide ? r8 : r6, width);
      out.load(r3, r);
      out.load(r1, a);
      for (unsigned i = 0; i < width; ++i) {
        if (out.wide) {
          out.op("sel", {r[i], a[i], r[i]});
        } else {
          out.op("eors", {a[i], r[i]});
          out.op("ands", {a[i], r2});
          out.op("eors", {r[i], a[i]});
        }
      }
      out.store(r0, r);
    });
  });
}

void writeCswap(Writer &out) {
  out.kernel("cswap", "cswap(a, b, mask): exchanges a and b if the mask is set.", out.passSaves(),
             [&] {
               if (out.wide)
                 selectByMask(out, r2);
               out.forLimbs(out.limbs, out.wide ? 3 : 2, r4,
                            [&](unsigned width) { swapLimbs(out, width); });
             });
}

void writeGather(Writer &out) {
  out.kernel("gather",
             "gather(r, table, count, index): r = table[index], reading every entry.\n"
             "count is at most 65536.",
             out.passSaves(), [&] { out.wide ? gatherInRegisters(out) : gatherByMoves(out); });
}

void writeIsZero(Writer &out) {
  out.kernel("is_zero", "is_zero(a): a mask that is set if a is zero.", Writer::Saves::Low, [&] {
    out.op("movs", {r1, 0});
    out.forLimbs(out.limbs, 4, r4, [&](unsigned width) {
      out.load(r0, bank(r4, width));
      for (const Reg limb : bank(r4, width))
        out.op("orrs", {r1, limb});
    });
    out.op("subs", {r1, 1}, "only zero borrows");
    out.op("sbcs", {r0, r0});
  });
}

} // namespace atomc::target::cortex_m
