// Asking the CPU what it has, and clearing what a call leaves behind.

#include "targets/isa/x86-64/kernels/kernels.h"

namespace atomc::target::x86 {
namespace {

/// Jumps unless the register has all of those bits.
void require(Assembly &out, const std::string &name, unsigned bits, const std::string &otherwise) {
  out("mov", "edx", name);
  out("and", "edx", bits);
  out("cmp", "edx", bits);
  out("jne", otherwise);
}

void cpuid(Assembly &out, unsigned leaf) {
  out("mov", "eax", leaf);
  out("xor", "ecx", "ecx");
  out("cpuid");
}

} // namespace

void writeCpuFeatures(Assembly &out, const std::string &symbol) {
  constexpr unsigned avx2 = 1u << 5, bmi2 = 1u << 8, adx = 1u << 19; // leaf 7, ebx
  constexpr unsigned osxsave = 1u << 27, avx = 1u << 28;             // leaf 1, ecx
  constexpr unsigned pclmulqdq = 1u << 1;                            // leaf 1, ecx
  constexpr unsigned vectorState = 6;                                // XCR0

  out.begin(symbol, 0, {"rbx"});
  const std::string vectors = out.newLabel();
  const std::string done = out.newLabel();
  const std::string laterLeaves = out.newLabel();
  out("xor", "esi", "esi");
  cpuid(out, 1);
  out("mov", "edi", "ecx");
  require(out, "edi", pclmulqdq, laterLeaves);
  out("or", "esi", Pclmul);
  out.place(laterLeaves);
  cpuid(out, 0);
  out("cmp", "eax", 7);
  out("jb", done);
  cpuid(out, 7);
  require(out, "ebx", bmi2 | adx, vectors);
  out("or", "esi", MulxAdx);
  out.place(vectors);
  require(out, "ebx", avx2, done);
  out.comment("the operating system must save the wide registers too");
  require(out, "edi", osxsave | avx, done);
  out("xor", "ecx", "ecx");
  out("xgetbv");
  require(out, "eax", vectorState, done);
  out("or", "esi", Avx2);
  out.place(done);
  out("mov", "eax", "esi");
  out.end();
}

std::string generateStackWipe(const std::string &symbol, unsigned bytes) {
  constexpr unsigned lineLimbs = 8;
  const unsigned limbs = (bytes / (8 * lineLimbs) + 1) * lineLimbs;
  Assembly out;
  out.begin(symbol, limbs);
  for (unsigned i = 0; i < 16; ++i)
    out("xorps", "xmm" + std::to_string(i), "xmm" + std::to_string(i));
  out("mov", "eax", 8 * limbs);
  const std::string again = out.loopHead();
  out("sub", "eax", 8 * lineLimbs);
  for (unsigned i = 0; i < lineLimbs; i += 2)
    out("movups", Limbs("rsp+rax").address(i), "xmm0");
  out("jnz", again);
  for (const char *name : {"ecx", "edx", "esi", "edi", "r8d", "r9d", "r10d", "r11d"})
    out("xor", name, name);
  out.end();
  return out.finish();
}

} // namespace atomc::target::x86
