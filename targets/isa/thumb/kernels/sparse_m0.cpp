#include "targets/isa/thumb/kernels/sparse.h"

#include <algorithm>
#include <bit>

namespace atomc::target::cortex_m {
namespace {

/// Goes through the columns with a signed sum of two limbs, or of three where a term can have two.
/// The quotient replaces the low half of t, and the result its high half.
class ColumnReduction {
public:
  ColumnReduction(Writer &out, const SparseModulus &n, unsigned productOffset)
      : out(out), n(n), productOffset(productOffset + pushedBytes) {
    const auto multiplies = [](const SignedWord &word) { return word.magnitude != 1; };
    sum = bank(r4, n.low != 1 || std::ranges::any_of(n.words, multiplies) ? 3 : 2);
  }

  void write() {
    out.addConstant(r2, r3, out.bytes, r4);
    out.op("ldr", {r2, at(r2)});
    out.push({r0, r2, r3, lr}, "r, -1/n, m");
    out.op("movs", {zero, 0});
    for (const Reg limb : sum)
      out.op("movs", {limb, 0});
    for (unsigned column = 0; column < 2 * n.limbs; ++column)
      writeColumn(column);
    subtractOnce();
  }

private:
  static constexpr unsigned pushedBytes = 16, inverseSlot = 4;
  static constexpr Reg zero = r7;

  Operand limbOfProduct(unsigned i) const { return at(sp, productOffset + 4 * i); }

  void writeColumn(unsigned column) {
    out.op("ldr", {r0, limbOfProduct(column)});
    addMultiple(1, false);
    for (const SignedWord &word : n.wordsIn(column)) {
      out.op("ldr", {r0, limbOfProduct(column - word.position)});
      addMultiple(word.magnitude, word.negative);
    }
    if (column < n.limbs && n.low != 1) {
      out.op("ldr", {r0, at(sp, inverseSlot)});
      out.op("muls", {r0, sum[0], r0});
      out.op("str", {r0, limbOfProduct(column)});
      addMultiple(n.low, true);
    } else {
      out.op("str", {sum[0], limbOfProduct(column)});
    }
    out.op("asrs", {sum[0], sum.back(), 31});
    std::ranges::rotate(sum, sum.begin() + 1);
  }

  /// Adds or subtracts r0 times a constant.
  void addMultiple(std::uint32_t magnitude, bool negative) {
    if (magnitude == 1)
      return accumulate(r0, zero, negative);
    if (std::has_single_bit(magnitude)) {
      out.op("lsrs", {r1, r0, 32 - std::countr_zero(magnitude)});
      out.op("lsls", {r0, r0, std::countr_zero(magnitude)});
      return accumulate(r0, r1, negative);
    }
    for (const bool upper : {false, true}) {
      const std::uint32_t half = upper ? magnitude >> 16 : magnitude & 0xffff;
      if (half == 0)
        continue;
      out.constant(r3, half);
      out.op("uxth", {r1, r0});
      out.op("lsrs", {r2, r0, 16});
      out.op("muls", {r1, r3, r1});
      out.op("muls", {r2, r3, r2});
      if (upper) {
        out.op("lsrs", {r3, r1, 16});
        out.op("lsls", {r1, r1, 16});
        out.op("adds", {r2, r2, r3});
      } else {
        out.op("lsls", {r3, r2, 16});
        out.op("lsrs", {r2, r2, 16});
        out.op("adds", {r1, r1, r3});
        out.op("adcs", {r2, zero});
      }
      accumulate(r1, r2, negative);
    }
  }

  void accumulate(Reg low, Reg high, bool negative) {
    out.op(negative ? "subs" : "adds", {sum[0], sum[0], low});
    for (unsigned i = 1; i < sum.size(); ++i)
      out.op(negative ? "sbcs" : "adcs", {sum[i], i == 1 ? high : zero});
  }

  void subtractOnce() {
    out.comment("r = the high half - n");
    out.op("mov", {r8, sum[0]});
    out.addConstant(r1, sp, static_cast<int>(productOffset) + out.bytes, r4);
    out.pop({r0, r2, r3});
    out.op("mov", {r2, r3});
    out.subPass(n.limbs);
    out.op("mov", {r3, r8});
    out.op("movs", {r4, 0});
    out.op("sbcs", {r3, r4}, "set if that is negative");
    out.comment("r += n & mask");
    out.addConstant(r0, r0, -out.bytes, r4);
    out.op("mov", {r1, r0});
    out.addConstant(r2, r2, -out.bytes, r4);
    out.maskedAddPass();
    out.pop({pc});
  }

  Writer &out;
  const SparseModulus &n;
  const unsigned productOffset;
  Regs sum;
};

/// In instructions.
unsigned costOnM0(std::uint64_t magnitude) {
  if (std::has_single_bit(magnitude))
    return magnitude == 1 ? 4 : 6;
  return magnitude >> 16 == 0 || (magnitude & 0xffff) == 0 ? 15 : 29;
}

} // namespace

std::optional<SparseModulus> sparseModulusFor(Dialect dialect, const KernelRequest &request) {
  const unsigned limbs = (request.modulusBits + 31) / 32;
  if (dialect == Dialect::V6M)
    return limbs < 2 ? std::nullopt : sparseModulusOf(request, 32, limbs, costOnM0, 8 * limbs + 32);
  // Unrolled code is quicker for any short modulus, but a long one must have few words to repay it.
  return sparseModulusOf(
      request, 32, limbs, [](std::uint64_t) { return 1; }, limbs <= 12 ? ~0U : 6);
}

void writeSparseReduction(Writer &out, const SparseModulus &n, unsigned productOffset) {
  ColumnReduction(out, n, productOffset).write();
}

} // namespace atomc::target::cortex_m
