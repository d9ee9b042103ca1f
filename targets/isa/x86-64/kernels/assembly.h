#pragma once

#include "targets/isa/assembly_text.h"

#include <cstdint>
#include <string>
#include <vector>

/// The x86-64 kernels, for the System V ABI and ELF.
namespace atomc::target::x86 {

/// The bits of `features`.
enum Feature : unsigned { MulxAdx = 1, Avx2 = 2, Pclmul = 4 };

/// Limbs in memory from a base register, or limbs in registers.
class Limbs {
public:
  Limbs(std::string base, int first = 0) : base(std::move(base)), first(first) {}
  Limbs(const char *base, int first = 0) : base(base), first(first) {}
  /// r8, r9 and so on, from the one with that number.
  static Limbs inRegisters(int first) { return {"", first}; }

  /// One limb as an operand.
  std::string operator[](unsigned i) const;
  /// The address of a limb in memory, with no size.
  std::string address(unsigned i = 0) const;
  Limbs from(unsigned i) const { return {base, first + static_cast<int>(i)}; }

private:
  std::string base;
  int first;
};

/// Text in Intel syntax.
class Assembly : public AssemblyText {
public:
  /// One instruction or directive.
  template <typename... Operands>
  void operator()(const std::string &mnemonic, const Operands &...operands) {
    emit(mnemonic, {spell(operands)...});
  }
  /// A move between any two limbs, through rax if both are in memory.
  void move(const std::string &to, const std::string &from);
  /// Puts any word in a register, and leaves the flags alone.
  void constant(const std::string &to, std::uint64_t word);

  std::string newLabel();
  /// Places a new label where a loop runs fastest, and returns it.
  std::string loopHead();

  /// Starts a function that saves those registers and has that many limbs at rsp.
  void begin(const std::string &symbol, unsigned frameLimbs = 0,
             const std::vector<std::string> &saved = {});
  /// Returns from it and ends it.
  void end();

  /// Defines `symbol`, which jumps to SYMBOL_baseline unless the features have that bit. Otherwise
  /// it runs on into SYMBOL_`name`, which must come next.
  void dispatch(const std::string &symbol, const std::string &features, Feature feature,
                const std::string &name);

  /// The text so far, between the directives that select and restore the syntax.
  std::string finish() const;
  /// The most that any function uses, with its return address.
  unsigned stackBytes() const { return deepest; }

private:
  void close();

  std::string function;
  std::vector<std::string> savedRegisters;
  std::vector<std::string> localSymbols;
  unsigned frameBytes = 0;
  unsigned deepest = 0;
  unsigned labels = 0;
};

/// Marks a file as fit for indirect branch tracking and a shadow stack. A file has it once.
std::string controlFlowNote();

} // namespace atomc::target::x86
