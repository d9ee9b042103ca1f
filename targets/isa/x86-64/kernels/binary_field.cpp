// The kernels of GF(2^m): products by `pclmulqdq`, or else a bit at a time under masks.

#include "targets/isa/binary_plan.h"
#include "targets/isa/x86-64/kernels/kernels.h"

namespace atomc::target::x86 {
namespace {

class BinaryProduct {
public:
  BinaryProduct(Assembly &out, const mpz_class &polynomial, const Shape &shape)
      : out(out), shape(shape), plan(polynomial, 64, shape.limbs()) {}

  void write(const std::string &symbol, bool squaring) {
    out.dispatch(symbol, shape.features(squaring ? "rdx" : "rcx"), Pclmul, "pclmul");
    out.begin(symbol + "_pclmul", plan.scratchWords);
    squaring ? squareLimbs() : multiplyColumns();
    quotientInRegisters = plan.words <= 4;
    writeSteps(plan.reduction());
    quotientInRegisters = false;
    out.end();
    out.begin(symbol + "_baseline", plan.scratchWords);
    writeSteps(squaring ? plan.squaring() : plan.multiplication());
    out.end();
  }

private:
  Limbs limbsAt(WordPlace place) const {
    if (quotientInRegisters && place.area == WordPlace::Scratch &&
        place.index >= plan.copyOfA.index)
      return Limbs::inRegisters(8).from(place.index - plan.copyOfA.index);
    const char *bases[] = {"rsi", "rdx", "rdi", "rsp"};
    return Limbs(bases[place.area]).from(place.index);
  }
  std::string operand(WordPlace place) const { return limbsAt(place)[0]; }

  /// Limbs are loaded singly, as they have usually just been stored so.
  void multiplyColumns() {
    const unsigned words = plan.words;
    for (unsigned column = 0; column < 2 * words; ++column) {
      if (column > 0)
        out("psrldq", "xmm0", 8);
      for (unsigned i = column < words ? 0 : column + 1 - words; i < words && i <= column; ++i) {
        const char *term = column == 0 ? "xmm0" : "xmm1";
        out("movq", term, operand({WordPlace::A, i}));
        out("movq", "xmm2", operand({WordPlace::B, column - i}));
        out("pclmulqdq", term, "xmm2", 0);
        if (column > 0)
          out("pxor", "xmm0", term);
      }
      out("movq", operand(plan.product + column), "xmm0");
    }
  }

  void squareLimbs() {
    for (unsigned i = 0; i < plan.words; ++i) {
      out("movq", "xmm0", operand({WordPlace::A, i}));
      out("pclmulqdq", "xmm0", "xmm0", 0);
      out("movups", limbsAt(plan.product + 2 * i).address(), "xmm0");
    }
  }

  void writeSteps(const std::vector<BinaryStep> &steps) {
    for (const BinaryStep &step : steps) {
      if (step.kind == BinaryStep::Leaf)
        leaf();
      else if (step.kind == BinaryStep::Square)
        spread(step);
      else
        sum(step);
    }
  }

  void sum(const BinaryStep &step) {
    if (step.terms.empty())
      out("xor", "eax", "eax");
    for (const auto &[from, shift] : step.terms) {
      const bool first = &from == &step.terms[0].from;
      if (shift == 0) {
        out(first ? "mov" : "xor", "rax", operand(from));
        continue;
      }
      out("mov", first ? "rax" : "rcx", operand(from));
      out(shift > 0 ? "shl" : "shr", first ? "rax" : "rcx", std::abs(shift));
      if (!first)
        out("xor", "rax", "rcx");
    }
    if (step.mask)
      keepBits(*step.mask);
    out("mov", operand(step.to), "rax");
  }

  void keepBits(std::uint64_t mask) {
    out.constant("rcx", mask);
    out("and", "rax", "rcx");
  }

  void spread(const BinaryStep &step) {
    for (const unsigned half : {0, 1}) {
      out("mov", "rax", operand(step.terms[0].from));
      half == 0 ? out("mov", "eax", "eax") : out("shr", "rax", 32);
      for (unsigned distance = 16; distance != 0; distance /= 2) {
        out("mov", "rcx", "rax");
        out("shl", "rcx", distance);
        out("or", "rax", "rcx");
        keepBits(~std::uint64_t{0} / ((std::uint64_t{1} << distance) + 1));
      }
      out("mov", operand(step.to + half), "rax");
    }
  }

  void leaf() {
    out("mov", "r10", operand(plan.leafA));
    out("xor", "r8d", "r8d");
    out("xor", "r9d", "r9d");
    out("mov", "ecx", 64);
    const std::string again = out.newLabel();
    out.place(again);
    out("add", "r8", "r8");
    out("adc", "r9", "r9");
    out("add", "r10", "r10");
    out("sbb", "rax", "rax");
    out("and", "rax", operand(plan.leafB));
    out("xor", "r8", "rax");
    out("dec", "ecx");
    out("jnz", again);
    out("mov", operand(plan.leafProduct), "r8");
    out("mov", operand(plan.leafProduct + 1), "r9");
  }

  Assembly &out;
  const Shape &shape;
  const BinaryPlan plan;
  bool quotientInRegisters = false;
};

} // namespace

void writeBinaryKernel(Assembly &out, const std::string &symbol, Kernel kernel,
                       const mpz_class &polynomial, const Shape &shape) {
  if (kernel != Kernel::Add)
    return BinaryProduct(out, polynomial, shape).write(symbol, kernel == Kernel::Sqr);
  out.begin(symbol);
  for (unsigned i = 0; i < shape.limbs(); ++i) {
    out("mov", "rax", Limbs("rsi")[i]);
    out("xor", "rax", Limbs("rdx")[i]);
    out("mov", Limbs("rdi")[i], "rax");
  }
  out.end();
}

} // namespace atomc::target::x86
