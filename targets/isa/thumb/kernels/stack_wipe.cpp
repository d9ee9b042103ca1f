#include "targets/isa/thumb/kernels/kernels.h"

namespace atomc::target::cortex_m {

// Registers go first, so that an interrupt cannot save a secret below the cleared bytes.
std::string generateStackWipe(Dialect dialect, const std::string &symbol, unsigned bytes) {
  const unsigned blocks = bytes / 8 + 1;
  Assembler out(dialect, "");
  out.leaf(symbol, "Clears the scratch registers, and the stack below the caller's.", [&] {
    out.op("movs", {r2, 0});
    out.op("movs", {r3, 0});
    out.op("mov", {r12, r2});
    if (dialect == Dialect::V7EM)
      out.op("msr", {"APSR_nzcvqg", r2}, "masked moves leave a secret in the GE flags");
    out.constant(r1, blocks >> 8);
    out.op("lsls", {r1, r1, 8});
    out.op("adds", {r1, blocks & 0xff});
    out.op("lsls", {r0, r1, 3});
    const std::string head = out.label("clear");
    out.op("push", {Regs{r2, r3}});
    out.op("subs", {r1, 1});
    out.op("bne", {head});
    out.op("add", {sp, r0});
    out.op("bx", {lr});
  });
  return out.text();
}

} // namespace atomc::target::cortex_m
