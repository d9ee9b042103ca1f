#include "targets/isa/avr/kernels/sparse.h"

#include "targets/isa/avr/kernels/frame_pointers.h"

#include <algorithm>
#include <utility>

namespace atomc::target::avr {
namespace {

/// The registers of the short routines, all of which C lets a function change.
constexpr Reg modulusMask{20}, topByte{21}, currentByte{18}, constantByte{19};

/// Goes through the columns of the product with a signed sum of two bytes, or of three where a term
/// can have two. The quotient replaces the low half, and the high half goes to X. The newest bytes
/// of the quotient also stay in registers.
class SparseColumns {
public:
  SparseColumns(Assembly &out, const SparseModulus &n) : out(out), n(n), product(out, 0) {
    const auto multiplies = [](const SignedWord &word) { return word.magnitude != 1; };
    sum = registers(topByte, n.low != 1 || std::ranges::any_of(n.words, multiplies) ? 3 : 2);
  }

  /// Leaves one more byte in `topByte`.
  void write() {
    for (const Reg byte : sum)
      out("clr", byte);
    for (unsigned column = 0; column < 2 * n.limbs; ++column) {
      out("ldd", currentByte, product.reach(static_cast<int>(column)));
      addMultiple(currentByte, 1, false);
      for (const SignedWord &word : n.wordsIn(column))
        addMultiple(quotient(column - word.position, column), word.magnitude, word.negative);
      if (column < n.limbs)
        findQuotient(column);
      else
        out("st", postIncrement(X), sum[0]);
      extendSign(out, sum[0], sum.back());
      std::ranges::rotate(sum, sum.begin() + 1);
    }
    out("mov", topByte, sum[0]);
  }

private:
  static constexpr unsigned keptBytes = 15;
  static Reg kept(unsigned i) { return Reg{3} + static_cast<int>(i % keptBytes); }

  Reg quotient(unsigned i, unsigned column) {
    if (i + keptBytes >= std::min(column, n.limbs))
      return kept(i);
    out("ldd", currentByte, product.reach(static_cast<int>(i)));
    return currentByte;
  }

  void findQuotient(unsigned column) {
    if (n.low == 1) {
      out("mov", kept(column), sum[0]);
    } else {
      multiply(sum[0], n.inverse);
      out("mov", kept(column), r0);
      addMultiple(kept(column), n.low, true);
    }
    if (column + keptBytes < n.limbs)
      out("std", product.reach(static_cast<int>(column)), kept(column));
  }

  void multiply(Reg byte, std::uint64_t factor) {
    if (std::exchange(loadedFactor, factor) != factor)
      out("ldi", constantByte, static_cast<int>(factor));
    out("mul", byte, constantByte);
  }

  void addMultiple(Reg byte, std::uint64_t magnitude, bool negative) {
    if (magnitude != 1)
      multiply(byte, magnitude);
    out(negative ? "sub" : "add", sum[0], magnitude == 1 ? byte : r0);
    for (unsigned i = 1; i < sum.size(); ++i)
      out(negative ? "sbc" : "adc", sum[i], i == 1 && magnitude != 1 ? r1 : zero);
  }

  Assembly &out;
  const SparseModulus &n;
  FramePointers product;
  std::vector<Reg> sum;
  std::uint64_t loadedFactor = 0;
};

} // namespace

std::optional<SparseModulus> sparseModulusFor(const KernelRequest &request, unsigned bytes) {
  // In cycles, and about half of what the general reduction takes for each byte.
  const auto costOf = [](std::uint64_t magnitude) { return magnitude == 1 ? 4 : 8; };
  return sparseModulusOf(request, 8, bytes, costOf, 64);
}

const Function &SparseKernels::masked(bool subtract) {
  std::optional<Function> &function = subtract ? subtractMasked_ : addMasked_;
  if (function)
    return *function;
  out_.begin(subtract ? "subtract_modulus" : "add_modulus",
             subtract ? "r25:r24 = X - (n & r20)." : "r25:r24 = X + (n & r20), and the carry.");
  out_("movw", Z, argument1);
  for (int i = 0; i < bytes_; ++i) {
    const int byte = static_cast<int>(n_.limb(i));
    if (byte != 0 && byte != 0xff) {
      out_("ldi", constantByte, byte);
      out_("and", constantByte, modulusMask);
    }
    out_("ld", r0, postIncrement(X));
    out_(subtract ? (i == 0 ? "sub" : "sbc") : (i == 0 ? "add" : "adc"), r0,
         byte == 0      ? r1
         : byte == 0xff ? modulusMask
                        : constantByte);
    out_("st", postIncrement(Z), r0);
  }
  return function.emplace(out_.end());
}

const Function &SparseKernels::reduceOnce() {
  if (reduceOnce_)
    return *reduceOnce_;
  const Function &subtract = masked(true);
  out_.begin("reduce_below_modulus", "Reduces r25:r24, which with r21 on top is below 2n.");
  out_("movw", X, argument1);
  for (int i = 0; i < bytes_; ++i) {
    out_("ld", currentByte, postIncrement(X));
    out_(i == 0 ? "subi" : "sbci", currentByte, static_cast<int>(n_.limb(i)));
  }
  out_("sbci", topByte, 0);
  out_("sbc", modulusMask, modulusMask);
  out_("com", modulusMask);
  out_("movw", X, argument1);
  return reduceOnce_.emplace(out_.endIn(subtract));
}

Routine SparseKernels::reduction() {
  const Function &finish = reduceOnce();
  out_.begin("reduce", "Z = Y / R mod n, for a product Y of twice the length.");
  out_("movw", argument1, Z);
  out_("movw", X, Z);
  SparseColumns(out_, n_).write();
  out_("clr", r1);
  return {out_.endIn(finish)};
}

void SparseKernels::combineOperands(const char *first, const char *others) {
  out_.push({Y, Y + 1});
  out_("movw", Z, argument1);
  out_("movw", X, argument2);
  out_("movw", Y, argument3);
  for (int i = 0; i < bytes_; ++i) {
    out_("ld", currentByte, postIncrement(X));
    out_("ld", r0, postIncrement(Y));
    out_(i == 0 ? first : others, currentByte, r0);
    out_("st", postIncrement(Z), currentByte);
  }
  out_.pop({Y, Y + 1});
}

Function SparseKernels::half() {
  const Function &addModulus = masked(false);
  out_.begin("half", "half(r, a, m): r = a / 2 mod n.", /*exported=*/true);
  out_("movw", X, argument2);
  out_("ld", modulusMask, at(X));
  out_("lsr", modulusMask);
  out_("sbc", modulusMask, modulusMask);
  out_.call(addModulus);
  for (int i = 0; i < bytes_; ++i) {
    out_("ld", r0, preDecrement(Z));
    out_("ror", r0);
    out_("st", at(Z), r0);
  }
  return out_.end();
}

Function SparseKernels::write(Kernel kernel) {
  if (kernel == Kernel::Half)
    return half();
  if (kernel == Kernel::Add) {
    const Function &finish = reduceOnce();
    out_.begin("add", "add(r, a, b, m): r = a + b mod n.", /*exported=*/true);
    combineOperands("add", "adc");
    out_("ldi", topByte, 0);
    out_("rol", topByte);
    return out_.endIn(finish);
  }
  const Function &finish = masked(false);
  out_.begin("sub", "sub(r, a, b, m): r = a - b mod n.", /*exported=*/true);
  combineOperands("sub", "sbc");
  out_("sbc", modulusMask, modulusMask);
  out_("movw", X, argument1);
  return out_.endIn(finish);
}

} // namespace atomc::target::avr
