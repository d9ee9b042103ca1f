// The kernels of GF(2^m). A product of two limbs is made of integer products of combs: bits so far
// apart that no column carries into the next.
#include "targets/isa/binary_plan.h"
#include "targets/isa/thumb/kernels/kernels.h"

#include <bit>
#include <utility>

namespace atomc::target::cortex_m {
namespace {

/// Spells a plan. The scratch space is at sp, and r0, r1 and r2 point at the result, a and b.
class BinaryWriter {
public:
  BinaryWriter(Writer &out, const mpz_class &polynomial)
      : out(out), plan(polynomial, 32, out.limbs), thumb2(out.dialect() == Dialect::V7EM) {}

  void mul() {
    out.helper("leaf", "The carry-less product of the two limbs at sp, into the next two.", [&] {
      thumb2 ? leafByLongProducts() : leafByHalves();
      out.op("bx", {lr});
    });
    out.kernel("mul", "mul(r, a, b, m): r = a * b mod f.", Writer::Saves::All, [&] {
      if (!thumb2)
        prepareCombs();
      write(plan.multiplication());
    });
  }

  void sqr() {
    out.kernel("sqr", "sqr(r, a, m): r = a * a mod f.", Writer::Saves::Low, [&] {
      prepareSpreadMasks();
      write(plan.squaring());
    });
  }

private:
  Operand address(WordPlace place) const {
    const Reg bases[] = {r1, r2, r0, sp};
    return at(bases[place.area], 4 * place.index);
  }

  void write(const std::vector<BinaryStep> &steps) {
    out.push({r0}, "r");
    out.reserve(4 * plan.scratchWords, r3);
    for (const BinaryStep &step : steps) {
      if (step.kind == BinaryStep::Leaf) {
        out.call("leaf");
      } else if (step.kind == BinaryStep::Square) {
        square(step);
      } else {
        if (step.to == WordPlace{WordPlace::Result})
          out.op("ldr", {r0, at(sp, 4 * plan.scratchWords)});
        sum(step);
      }
    }
  }

  void sum(const BinaryStep &step) {
    const Reg total = r3, word = r4, shifted = r5;
    if (step.terms.empty())
      out.op("movs", {total, 0});
    std::optional<WordPlace> loaded;
    for (const auto &[from, shift] : step.terms) {
      const bool first = &from == &step.terms[0].from;
      if (first && shift == 0) {
        out.op("ldr", {total, address(from)});
        continue;
      }
      if (std::exchange(loaded, from) != from)
        out.op("ldr", {word, address(from)});
      const std::string direction = shift > 0 ? "lsl" : "lsr";
      if (shift == 0) {
        out.op("eors", {total, word});
      } else if (thumb2 && !first) {
        out.op("eor", {total, total, word, direction + " #" + std::to_string(std::abs(shift))});
      } else {
        out.op(direction + "s", {first ? total : shifted, word, std::abs(shift)});
        if (!first)
          out.op("eors", {total, shifted});
      }
    }
    if (step.mask)
      for (const char *shift : {"lsls", "lsrs"})
        out.op(shift, {total, total, 32 - std::popcount(*step.mask)});
    out.op("str", {total, address(step.to)});
  }

  /// r4 to r7 = 0x00ff00ff, 0x0f0f0f0f, 0x33333333 and 0x55555555.
  void prepareSpreadMasks() {
    out.op("movs", {r3, 0xff});
    for (Reg last = r3; const Reg mask : bank(r4, 4)) {
      out.op("lsls", {mask, last, mask == r4 ? 16 : 8 >> (mask - r4)});
      out.op("eors", {mask, last});
      last = mask;
    }
  }

  void square(const BinaryStep &step) {
    out.op("ldr", {r0, address(step.terms[0].from)});
    for (const unsigned half : {0, 1}) {
      half == 0 ? out.op("uxth", {r2, r0}) : out.op("lsrs", {r2, r0, 16});
      for (const Reg mask : bank(r4, 4)) {
        const int distance = 8 >> (mask - r4);
        if (thumb2) {
          out.op("orr", {r2, r2, r2, "lsl #" + std::to_string(distance)});
        } else {
          out.op("lsls", {r3, r2, distance});
          out.op("orrs", {r2, r3});
        }
        out.op("ands", {r2, mask});
      }
      out.op("str", {r2, address(step.to + half)});
    }
  }

  /// Every fourth bit. A column holds at most 8 and what was kept of the products before it.
  void leafByLongProducts() {
    const Regs a = bank(r4, 4), b = bank(r8, 4);
    const auto comb = [](unsigned phase) { return 0x11111111U << phase; };
    out.op("ldrd", {r0, r1, address(plan.leafA)});
    for (unsigned phase = 0; phase < 4; ++phase) {
      out.op("and", {a[phase], r0, comb(phase)});
      out.op("and", {b[phase], r1, comb(phase)});
    }
    for (unsigned phase = 0; phase < 4; ++phase) {
      const Regs part = bank(phase == 0 ? r0 : r2, 2);
      for (unsigned i = 0; i < 4; ++i) {
        out.op(i == 0 ? "umull" : "umlal", {part[0], part[1], a[i], b[(4 + phase - i) % 4]});
        for (const Reg word : part)
          out.op("and", {word, word, comb(phase)});
      }
      if (phase != 0) {
        out.op("orrs", {r0, r2});
        out.op("orrs", {r1, r3});
      }
    }
    out.op("strd", {r0, r1, address(plan.leafProduct)});
  }

  /// The combs = every third bit, from bit 0, 1 and 2.
  void prepareCombs() {
    out.constant(r3, 0x9249);
    out.op("lsls", {r4, r3, 18});
    out.op("orrs", {r3, r4});
    for (const Reg comb : combs) {
      out.op("mov", {comb, r3});
      if (comb != combs.back())
        out.op("lsls", {r3, r3, 1});
    }
  }

  /// r0 = the halves in r0 and r1, multiplied.
  void multiplyHalves() {
    const Regs a = bank(r2, 3), b = bank(r5, 3);
    for (unsigned phase = 0; phase < 3; ++phase)
      for (const auto &[part, half] : {std::pair(a[phase], r0), std::pair(b[phase], r1)}) {
        out.op("mov", {part, combs[phase]});
        out.op("ands", {part, half});
      }
    for (unsigned phase = 0; phase < 3; ++phase) {
      for (unsigned i = 0; i < 3; ++i) {
        const Reg term = i == 0 ? r0 : r1;
        out.op("movs", {term, a[i]});
        out.op("muls", {term, b[(3 + phase - i) % 3], term});
        if (i != 0)
          out.op("eors", {r0, r1});
      }
      out.op("mov", {r1, combs[phase]});
      out.op("ands", {r0, r1});
      if (phase == 2)
        out.op("add", {r0, r12});
      else
        out.op(phase == 0 ? "mov" : "add", {r12, r0});
    }
  }

  /// Karatsuba's method on half limbs, since `muls` gives only 32 bits.
  void leafByHalves() {
    const auto loadHalves = [&](const std::function<void(Reg)> &pick) {
      for (const auto &[half, from] : {std::pair(r0, plan.leafA), std::pair(r1, plan.leafB)}) {
        out.op("ldr", {half, address(from)});
        pick(half);
      }
    };
    loadHalves([&](Reg half) { out.op("lsrs", {half, half, 16}); });
    multiplyHalves();
    out.op("str", {r0, address(plan.leafProduct + 1)});
    loadHalves([&](Reg half) { out.op("uxth", {half, half}); });
    multiplyHalves();
    out.op("str", {r0, address(plan.leafProduct)});
    loadHalves([&](Reg half) {
      out.op("lsrs", {r2, half, 16});
      out.op("uxth", {half, half});
      out.op("eors", {half, r2});
    });
    multiplyHalves();
    const Reg middle = r0, low = r1, high = r2;
    out.op("ldr", {low, address(plan.leafProduct)});
    out.op("ldr", {high, address(plan.leafProduct + 1)});
    out.op("eors", {middle, low});
    out.op("eors", {middle, high});
    for (const Reg word : {low, high}) {
      out.op(word == low ? "lsls" : "lsrs", {r3, middle, 16});
      out.op("eors", {word, r3});
      out.op("str", {word, address(plan.leafProduct + (word == high))});
    }
  }

  Writer &out;
  const BinaryPlan plan;
  const bool thumb2;
  const Regs combs{r8, r10, r11};
};

void writeBinaryAdd(Writer &out) {
  out.kernel("add", "add(r, a, b, m): r = a + b, without carries.", out.passSaves(), [&] {
    out.forLimbs(out.limbs, out.wide ? 4 : 2, r4, [&](unsigned width) {
      const Regs a = bank(r4, width), b = bank(out.wide ? r8 : r6, width);
      out.load(r1, a);
      out.load(r2, b);
      for (unsigned i = 0; i < width; ++i)
        out.op("eors", {a[i], b[i]});
      out.store(r0, a);
    });
  });
}

} // namespace

KernelSet generateBinaryKernel(Dialect dialect, const KernelRequest &request, Kernel kernel) {
  Writer out(dialect, request.prefix, (request.modulusBits + 31) / 32, request.optimize);
  BinaryWriter products(out, request.fixedModulus.value());
  if (kernel == Kernel::Mul)
    products.mul();
  else if (kernel == Kernel::Sqr)
    products.sqr();
  else
    writeBinaryAdd(out);
  return {.assembly = out.text(),
          .stackBytes = out.stackBytes(),
          .changesPlatformRegister = out.changesR9()};
}

} // namespace atomc::target::cortex_m
