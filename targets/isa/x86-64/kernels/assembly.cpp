#include "targets/isa/x86-64/kernels/assembly.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::target::x86 {

std::string Limbs::operator[](unsigned i) const {
  return base.empty() ? "r" + std::to_string(first + i) : "qword ptr " + address(i);
}

std::string Limbs::address(unsigned i) const {
  const int offset = 8 * (first + static_cast<int>(i));
  return "[" + base + (offset > 0 ? "+" : "") + (offset == 0 ? "" : std::to_string(offset)) + "]";
}

void Assembly::move(const std::string &to, const std::string &from) {
  if (to.ends_with(']') && from.ends_with(']')) {
    emit("mov", {"rax", from});
    emit("mov", {to, "rax"});
  } else if (to != from) {
    emit("mov", {to, from});
  }
}

void Assembly::constant(const std::string &to, std::uint64_t word) {
  emit("mov", {to, "0x" + llvm::utohexstr(word, /*LowerCase=*/true)});
}

std::string Assembly::newLabel() {
  return ".L" + function + "_" + std::to_string(++labels);
}

std::string Assembly::loopHead() {
  std::string label = newLabel();
  emit(".p2align", {"5"});
  place(label);
  return label;
}

void Assembly::begin(const std::string &symbol, unsigned frameLimbs,
                     const std::vector<std::string> &saved) {
  function = symbol;
  savedRegisters = saved;
  frameBytes = 8 * frameLimbs;
  labels = 0;
  deepest = std::max<unsigned>(deepest, 8 + 8 * saved.size() + frameBytes);

  text_ += "\n";
  if (localSymbols.empty() || symbol != localSymbols[0])
    emit(".p2align", {"5"});
  const bool global = !llvm::is_contained(localSymbols, symbol);
  if (global)
    emit(".globl", {symbol});
  emit(".type", {symbol, "@function"});
  place(symbol);
  emit(".cfi_startproc", {});
  // Under the large code model, C reaches it by an indirect call.
  if (global)
    emit("endbr64", {});
  for (const std::string &name : saved) {
    emit("push", {name});
    emit(".cfi_adjust_cfa_offset", {"8"});
    emit(".cfi_rel_offset", {name, "0"});
  }
  if (frameBytes != 0) {
    (*this)("sub", "rsp", frameBytes);
    (*this)(".cfi_adjust_cfa_offset", frameBytes);
  }
}

void Assembly::end() {
  if (frameBytes != 0) {
    (*this)("add", "rsp", frameBytes);
    (*this)(".cfi_adjust_cfa_offset", -long{frameBytes});
  }
  for (const std::string &name : llvm::reverse(savedRegisters)) {
    emit("pop", {name});
    emit(".cfi_adjust_cfa_offset", {"-8"});
  }
  emit("ret", {});
  close();
}

void Assembly::close() {
  emit(".cfi_endproc", {});
  emit(".size", {function, ".-" + function});
}

void Assembly::dispatch(const std::string &symbol, const std::string &features, Feature feature,
                        const std::string &name) {
  localSymbols = {symbol + "_" + name, symbol + "_baseline"};
  begin(symbol);
  (*this)("test", features, feature);
  emit("jz", {localSymbols[1]});
  close();
}

std::string Assembly::finish() const {
  return "\t.intel_syntax noprefix\n\t.text\n" + text_ +
         "\n\t.att_syntax\n\t.section .note.GNU-stack, \"\", @progbits\n";
}

std::string controlFlowNote() {
  return R"(
	/* Every branch here is direct and every return is to its caller, as CET demands. Without
	   this note the linker would turn it off for the whole program. */
	.section .note.gnu.property, "a", @note
	.p2align 3
	.long 4, 16, 5 /* the sizes of the name and the rest, and NT_GNU_PROPERTY_TYPE_0 */
	.asciz "GNU"
	.long 0xc0000002, 4, 3, 0 /* GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK */
)";
}

} // namespace atomc::target::x86
