#pragma once

#include "targets/isa/assembly_text.h"

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace atomc::target::cortex_m {

/// The instructions that the kernels use: those of Armv6-M, which every Cortex-M has, or those of
/// Armv7E-M, with Thumb-2 and `umaal`.
enum class Dialect { V6M, V7EM };

enum Reg { r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, sp, lr, pc };

/// In ascending order, which is the order that `ldm` and `stm` give them in memory.
using Regs = std::vector<Reg>;

/// `count` consecutive registers.
Regs bank(Reg first, unsigned count);

/// The text of one operand.
struct Operand {
  Operand(Reg reg);
  Operand(const Regs &regs);
  Operand(std::integral auto immediate) : text("#" + std::to_string(immediate)) {}
  Operand(std::string text) : text(std::move(text)) {}
  Operand(const char *text) : text(text) {}

  std::string text;
};

/// `[base, #offset]`.
Operand at(Reg base, unsigned offset = 0);
/// `base!`.
Operand advancing(Reg base);

/// The largest immediate of Thumb-1's `add rd, sp`.
constexpr int stackAddressLimit = 1020;

/// Writes Thumb assembly that GNU as and Clang both accept, and follows the stack's depth.
class Assembler : private AssemblyText {
public:
  using Body = std::function<void()>;

  Assembler(Dialect dialect, std::string prefix) : dialect_(dialect), prefix_(std::move(prefix)) {}

  Dialect dialect() const { return dialect_; }
  using AssemblyText::text;
  bool changesR9() const { return changesR9_; }
  /// The deepest stack of any function so far, with the functions that it calls.
  unsigned stackBytes() const;
  /// The bytes that the helper being written has pushed; in a kernel, 0.
  unsigned helperDepth() const { return inHelper_ ? depth_ : 0; }

  /// A function that C calls. It saves r4 to r7, r8 to r11 if asked, and lr, so that the body may
  /// use them; but on the Cortex-M0 r9 is left to the platform. The body's stack is released.
  enum class Saves { Low, All };
  void kernel(const std::string &name, std::string_view contract, Saves saves, const Body &body);
  /// The same for one that saves just these, and lr.
  void kernel(const std::string &name, std::string_view contract, const Regs &changed,
              const Body &body);
  /// A function that C calls, and whose body saves nothing and returns by itself.
  void leaf(const std::string &name, std::string_view contract, const Body &body) {
    function(name, contract, true, body);
  }
  /// A function for kernels alone. It preserves no register, and the body returns by itself.
  void helper(const std::string &name, std::string_view contract, const Body &body);
  /// Calls a function that is already written.
  void call(const std::string &name);

  void op(std::string_view mnemonic, const std::vector<Operand> &operands = {},
          std::string_view remark = {});
  void comment(std::string_view text);
  /// Places a new label, whose name ends with `purpose` and a number.
  std::string label(std::string_view purpose);
  /// Has the assembler repeat the body, which must place no label.
  void unroll(unsigned times, const Body &body);

  // These may change the flags, and `scratch`, which is a low register.
  void constant(Reg to, std::uint32_t value, std::string_view remark = {});
  void addConstant(Reg to, Reg from, int value, Reg scratch, std::string_view remark = {});
  void reserve(unsigned bytes, Reg scratch, std::string_view remark = {});
  /// Decrements the word at `sp + slot`, and goes back to `head` unless that makes it zero.
  void countDown(unsigned slot, Reg scratch, const std::string &head);

  // These leave the flags alone.
  void push(const Regs &regs, std::string_view remark = {});
  void pop(const Regs &regs);
  /// Consecutive words. `load` and `store` advance the pointer past them, and `peek` does not.
  void load(Reg pointer, const Regs &regs);
  void peek(Reg pointer, const Regs &regs);
  void store(Reg pointer, const Regs &regs);

private:
  void function(const std::string &name, std::string_view contract, bool global, const Body &body);
  void moveStack(int bytes, Reg scratch, std::string_view remark);
  void transfer(std::string_view single, std::string_view multiple, Reg pointer, const Regs &regs);

  Dialect dialect_;
  std::string prefix_;
  std::string function_;
  bool inHelper_ = false;
  bool changesR9_ = false;
  unsigned labels_ = 0;
  unsigned depth_ = 0;
  std::map<std::string, unsigned> deepest_;
};

} // namespace atomc::target::cortex_m
