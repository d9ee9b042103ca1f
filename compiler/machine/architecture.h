#pragma once

#include "check/flow/value.h"

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace atomc::audit {

class Core;
struct Instruction;

/// What an instruction does, to known and unknown bits alike.
using Rule = void (*)(Core &, const Instruction &);
/// Keyed by LLVM's names for opcodes.
using RuleTable = std::map<std::string, Rule, std::less<>>;

struct Instruction {
  /// Arm's condition code for "always".
  static constexpr unsigned always = 14;

  /// Null if the bytes are no instruction, or if the table lacks it.
  Rule rule = nullptr;
  std::uint32_t address = 0;
  std::uint8_t size = 0;
  std::uint8_t condition = always;
  /// Whether an instruction that may set flags does.
  bool setsFlags = false;
  /// Whether it is in an IT block.
  bool inBlock = false;
  /// Whether it begins the declassifier or the locator.
  bool watched = false;
  std::uint8_t operandCount = 0;
  /// The one at `end()`, once that is decoded.
  Instruction *following = nullptr;
  /// LLVM's operands, less the predicate and the flags. A register is its index in the table.
  std::array<std::uint32_t, 36> operands{};
  /// The first halfword, and above it the second.
  std::uint32_t encoding = 0;
  std::string opcode;
  std::string text;

  std::uint32_t operator[](unsigned index) const { return operands[index]; }
  std::uint32_t end() const { return address + size; }
};

constexpr unsigned maxRegisters = 64;
using Registers = std::array<Value, maxRegisters>;

/// Every flag is a register of its own.
struct RegisterInfo {
  std::string name;
  unsigned width = 0;
  /// What the ABI promises at a call.
  Value initial;
};

/// Where the audit puts what the image does not place: in addresses that no such chip uses.
struct Layout {
  std::uint32_t stackTop = 0;
  std::uint32_t stackBytes = 0;
  std::uint32_t buffers = 0;
  std::uint32_t buffersEnd = 0;
  /// Buffers begin at multiples of this, with at least as much unmapped memory between them.
  std::uint32_t bufferSpacing = 0;
  std::uint32_t unknownBufferBytes = 0;
  /// The return address of the audited call.
  std::uint32_t exit = 0;
};

/// All that the audit knows of an instruction set and its C ABI.
struct Architecture {
  std::string target;
  std::string triple;
  std::string cpu;
  RuleTable rules;

  std::vector<RegisterInfo> registers;
  /// The index of the register that LLVM calls so; of its lowest part, if it is a pair.
  unsigned (*registerNamed)(std::string_view) = nullptr;
  unsigned stackPointer = 0;
  /// Where a call puts the return address, before `enter` runs.
  unsigned link = 0;
  /// The size of a general register, and that of a pointer and of an `int`.
  unsigned registerBytes = 0;
  unsigned pointerBytes = 0;
  /// The register that holds the low part of each pointer-sized argument.
  std::vector<unsigned> argumentRegisters;
  /// How many more arguments are looked for on the stack.
  unsigned stackArguments = 0;
  /// The lowest register that holds a returned value of that many bytes.
  unsigned (*resultRegister)(unsigned bytes) = nullptr;

  /// The lowest byte of stack in use, less the stack pointer.
  unsigned stackBias = 0;
  /// A pointer to code is its address shifted right by `codeShift`, with `codeTag` set.
  unsigned codeShift = 0;
  unsigned codeTag = 0;
  /// Whether the image's constants may be behind a cache, which shows the addresses of reads.
  bool cachesFlash = false;
  /// Where the ELF file has data address 0, if data and code have an address space each.
  std::uint32_t dataSpace = 0;
  Layout layout;

  /// Whether this data address is that of a peripheral.
  bool (*peripheralAt)(std::uint32_t address) = nullptr;
  /// What a call does once `link` is set. Null for nothing.
  void (*enter)(Core &) = nullptr;
  /// Whether a condition code holds. Null where instructions have none.
  Value (*conditionHolds)(Core &, unsigned condition) = nullptr;
  /// How many of the instructions after this one it makes conditional. Null for none.
  unsigned (*blockLength)(const Instruction &) = nullptr;
  /// Whether LLVM is wrong to call this encoding unpredictable. Null for never.
  bool (*misjudged)(std::uint32_t encoding) = nullptr;
};

} // namespace atomc::audit
