#include "targets/isa/avr/kernels/generate.h"

#include "targets/isa/avr/kernels/frame_pointers.h"
#include "targets/isa/binary_plan.h"

#include <algorithm>
#include <utility>

namespace atomc::target::avr {
namespace {

/// Spells a plan. X runs through a, b and the result in turn; Y and Z reach the scratch space.
class BinaryKernel {
public:
  BinaryKernel(Assembly &out, const BinaryPlan &plan) : out(out), plan(plan), scratch(out, -1) {}

  Function mul() {
    leaf = writeLeaf();
    out.begin("mul", "mul(r, a, b, m): r = a * b mod f.", /*exported=*/true);
    return write(plan.multiplication(), registers(leafSum, 2 * plan.blockWords));
  }

  Function sqr() {
    out.begin("sqr", "sqr(r, a, m): r = a * a mod f.", /*exported=*/true);
    return write(plan.squaring(), {});
  }

private:
  static constexpr Reg total{18}, byte{19}, factor{22}, leafSum{2}, leafFactor{18};

  /// Horner's rule on the eight bit planes of a. The sum and b are in registers, and each bit of a
  /// masks a copy of b.
  Function writeLeaf() {
    const int bytes = static_cast<int>(plan.blockWords);
    const Reg mask = X, counter = X + 1;
    const auto at = [](WordPlace place, int i) {
      return displaced(Y, static_cast<int>(place.index) + i);
    };
    out.begin("leaf", "The carry-less product of the two blocks at Y, into the next two.");
    for (int i = 0; i < bytes; ++i)
      out("ldd", leafFactor + i, at(plan.leafB, i));
    out("clr", leafSum);
    out("clr", leafSum + 1);
    for (int i = 1; i < bytes; ++i)
      out("movw", leafSum + 2 * i, leafSum);
    out.repeat(8, counter, [&] {
      for (int i = 0; i < 2 * bytes; ++i)
        out(i == 0 ? "lsl" : "rol", leafSum + i);
      for (int i = 0; i < bytes; ++i) {
        out("ldd", mask, at(plan.leafA, i));
        out("lsl", mask);
        out("std", at(plan.leafA, i), mask);
        out("sbc", mask, mask);
        for (int j = 0; j < bytes; ++j) {
          if (j % 2 == 0)
            out("movw", r0, leafFactor + j);
          out("and", r0 + j % 2, mask);
          out("eor", leafSum + (i + j), r0 + j % 2);
        }
      }
    });
    for (int i = 0; i < 2 * bytes; ++i)
      out("std", at(plan.leafProduct, i), leafSum + i);
    return out.end();
  }

  Function write(const std::vector<BinaryStep> &steps, std::vector<Reg> saved) {
    const int frameBytes = static_cast<int>(plan.scratchWords);
    saved.insert(saved.end(), {Y, Y + 1});
    out.push(saved);
    out.growStack(frameBytes, Y);
    out.push({argument1, argument1 + 1});
    for (const BinaryStep &step : steps) {
      if (step.kind == BinaryStep::Leaf) {
        scratch.point(Y, 0);
        out.call(leaf);
        loadedFactor = 0;
      } else if (step.kind == BinaryStep::Square) {
        square(step);
      } else {
        sum(step);
      }
    }
    out("clr", r1);
    out.growStack(-frameBytes, Y);
    out.pop(saved);
    return out.end();
  }

  void load(Reg to, WordPlace from) {
    if (from.area == WordPlace::Scratch)
      return out("ldd", to, scratch.reach(static_cast<int>(from.index)));
    if (from.index == 0)
      out("movw", X, from.area == WordPlace::A ? argument2 : argument3);
    out("ld", to, postIncrement(X));
  }

  void store(WordPlace to, Reg from) {
    if (to.area == WordPlace::Scratch)
      return out("std", scratch.reach(static_cast<int>(to.index)), from);
    if (to.index == 0)
      out.pop({X, X + 1});
    out("st", postIncrement(X), from);
  }

  /// A product with a power of two shifts either way.
  Reg shifted(int shift) {
    if (shift == 0)
      return byte;
    const int power = 1 << (shift + 8) % 8;
    if (std::exchange(loadedFactor, power) != power)
      out("ldi", factor, power);
    out("mul", byte, factor);
    return shift > 0 ? r0 : r1;
  }

  void sum(const BinaryStep &step) {
    if (step.terms.empty())
      out("clr", total);
    std::optional<WordPlace> loaded;
    for (const auto &[from, shift] : step.terms) {
      const bool first = &from == &step.terms[0].from;
      if (first && shift == 0) {
        load(total, from);
        continue;
      }
      if (std::exchange(loaded, from) != from)
        load(byte, from);
      out(first ? "mov" : "eor", total, shifted(shift));
    }
    if (step.mask)
      out("andi", total, static_cast<int>(*step.mask));
    store(step.to, total);
  }

  void square(const BinaryStep &step) {
    load(byte, step.terms[0].from);
    for (const unsigned half : {0, 1}) {
      if (half == 1)
        out("swap", byte);
      out("mov", total, byte);
      out("andi", total, 0x0f);
      for (const int distance : {2, 1}) {
        out("mov", r0, total);
        for (int i = 0; i < distance; ++i)
          out("lsl", r0);
        out("or", total, r0);
        out("andi", total, distance == 2 ? 0x33 : 0x55);
      }
      store(step.to + half, total);
    }
  }

  Assembly &out;
  const BinaryPlan &plan;
  FramePointers scratch;
  Function leaf;
  int loadedFactor = 0;
};

Function writeBinarySum(Assembly &out, unsigned bytes) {
  out.begin("add", "add(r, a, b, m): r = a + b, without carries.", /*exported=*/true);
  out("movw", argument4, Y);
  out("movw", Z, argument1);
  out("movw", X, argument2);
  out("movw", Y, argument3);
  for (unsigned i = 0; i < bytes; ++i) {
    out("ld", argument1, postIncrement(X));
    out("ld", r0, postIncrement(Y));
    out("eor", r0, argument1);
    out("st", postIncrement(Z), r0);
  }
  out("movw", Y, argument4);
  return out.end();
}

} // namespace

KernelSet generateBinaryKernel(const KernelRequest &request, Kernel kernel) {
  constexpr unsigned mostLeafBytes = 8;
  const unsigned bytes =
      generateKernels({request.prefix, request.modulusBits, request.optimize}).limbs;
  const BinaryPlan plan(request.fixedModulus.value(), 8, bytes, mostLeafBytes);
  Assembly out(request.prefix);
  const Function function = kernel == Kernel::Add   ? writeBinarySum(out, bytes)
                            : kernel == Kernel::Mul ? BinaryKernel(out, plan).mul()
                                                    : BinaryKernel(out, plan).sqr();
  return {.assembly = out.text(), .stackBytes = function.stackBytes};
}

} // namespace atomc::target::avr
