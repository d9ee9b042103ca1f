// The kernels that are one carry chain or a few, fully unrolled.

#include "targets/isa/x86-64/kernels/kernels.h"

namespace atomc::target::x86 {
namespace {

enum class Sign { Plus, Minus };

/// r = a + b or a - b, leaving the carry in CF.
void chain(Assembly &out, const Limbs &r, const Limbs &a, Sign sign, const Limbs &b,
           unsigned limbs) {
  const char *first = sign == Sign::Plus ? "add" : "sub";
  const char *others = sign == Sign::Plus ? "adc" : "sbb";
  for (unsigned i = 0; i < limbs; ++i) {
    const std::string limb = r[i].ends_with(']') ? "rax" : r[i];
    out.move(limb, a[i]);
    out(i == 0 ? first : others, limb, b[i]);
    out.move(r[i], limb);
  }
}

/// The frame = a & mask. It is a pass of its own because `and` destroys CF.
void maskIntoFrame(Assembly &out, const Limbs &a, const std::string &mask, unsigned limbs) {
  for (unsigned i = 0; i < limbs; ++i) {
    out("mov", "rax", a[i]);
    out("and", "rax", mask);
    out("mov", Limbs("rsp")[i], "rax");
  }
}

/// Shifts r right by one bit, from CF into CF.
void rotateRight(Assembly &out, const Limbs &r, unsigned limbs) {
  for (unsigned i = limbs; i-- > 0;) {
    out("mov", "rax", r[i]);
    out("rcr", "rax", 1);
    out("mov", r[i], "rax");
  }
}

void writeMaskedChain(Assembly &out, const std::string &symbol, Sign sign, unsigned limbs) {
  out.begin(symbol, limbs);
  maskIntoFrame(out, "rdx", "rcx", limbs);
  chain(out, "rdi", "rsi", sign, "rsp", limbs);
  out("sbb", "rax", "rax");
  out.end();
}

} // namespace

void reduceOnce(Assembly &out, const Limbs &r, const Limbs &t, const std::string &top,
                const Limbs &n, const Limbs &scratch, unsigned limbs) {
  out.comment("subtract n, unless that borrows");
  chain(out, scratch, t, Sign::Minus, n, limbs);
  out("sbb", top, 0);
  for (unsigned i = 0; i < limbs; ++i) {
    const std::string limb = scratch[i].ends_with(']') ? "rax" : scratch[i];
    out.move(limb, scratch[i]);
    out("cmovc", limb, t[i]);
    out("mov", r[i], limb);
  }
}

void writeAdd(Assembly &out, const std::string &symbol, const Shape &shape) {
  if (shape.sparse && writeSparseSum(out, symbol, Kernel::Add, *shape.sparse))
    return;
  out.begin(symbol, shape.limbs());
  out("xor", "r8d", "r8d");
  chain(out, "rdi", "rsi", Sign::Plus, "rdx", shape.limbs());
  out("adc", "r8d", "r8d");
  reduceOnce(out, "rdi", "rdi", "r8", "rcx", "rsp", shape.limbs());
  out.end();
}

void writeSub(Assembly &out, const std::string &symbol, const Shape &shape) {
  if (shape.sparse && writeSparseSum(out, symbol, Kernel::Sub, *shape.sparse))
    return;
  out.begin(symbol, shape.limbs());
  chain(out, "rdi", "rsi", Sign::Minus, "rdx", shape.limbs());
  out("sbb", "rdx", "rdx");
  maskIntoFrame(out, "rcx", "rdx", shape.limbs());
  chain(out, "rdi", "rdi", Sign::Plus, "rsp", shape.limbs());
  out.end();
}

void writeHalf(Assembly &out, const std::string &symbol, const Shape &shape) {
  if (shape.sparse && writeSparseSum(out, symbol, Kernel::Half, *shape.sparse))
    return;
  out.begin(symbol, shape.limbs());
  out("mov", "rcx", Limbs("rsi")[0]);
  out("and", "ecx", 1);
  out("neg", "rcx");
  maskIntoFrame(out, "rdx", "rcx", shape.limbs());
  chain(out, "rdi", "rsi", Sign::Plus, "rsp", shape.limbs());
  rotateRight(out, "rdi", shape.limbs());
  out.end();
}

void writeAddLimbs(Assembly &out, const std::string &symbol, const Shape &shape) {
  writeMaskedChain(out, symbol, Sign::Plus, shape.limbs());
}

void writeSubLimbs(Assembly &out, const std::string &symbol, const Shape &shape) {
  writeMaskedChain(out, symbol, Sign::Minus, shape.limbs());
}

void writeShiftRight(Assembly &out, const std::string &symbol, const Shape &shape) {
  out.begin(symbol);
  out("neg", "rsi");
  rotateRight(out, "rdi", shape.limbs());
  out("sbb", "rax", "rax");
  out.end();
}

void writeIsZero(Assembly &out, const std::string &symbol, const Shape &shape) {
  out.begin(symbol);
  for (unsigned i = 0; i < shape.limbs(); ++i)
    out(i == 0 ? "mov" : "or", "rax", Limbs("rdi")[i]);
  out("sub", "rax", 1);
  out("sbb", "rax", "rax");
  out.end();
}

} // namespace atomc::target::x86
