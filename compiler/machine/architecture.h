#pragma once

#include "targets/chips/target.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace atomc::machine {

struct Instruction {
  /// Arm's condition code for "always".
  static constexpr unsigned always = 14;

  std::uint32_t address = 0;
  /// Zero if the bytes are no instruction.
  std::uint8_t size = 0;
  /// Whether a rule may be run on it: its registers are known, and any IT block is well formed.
  bool regular = false;
  std::uint8_t condition = always;
  /// Whether an instruction that may set flags does.
  bool setsFlags = false;
  /// Whether it is in an IT block.
  bool inBlock = false;
  std::uint8_t operandCount = 0;
  /// A bit for each register that LLVM lists as a result, and as an input. Rules know better.
  std::uint64_t results = 0;
  std::uint64_t inputs = 0;
  /// LLVM's operands, less the predicate and the flags. A register is its index in the table.
  std::array<std::uint32_t, 36> operands{};
  /// The last operand that is a number, in full.
  std::int64_t immediate = 0;
  /// The first halfword, and above it the second.
  std::uint32_t encoding = 0;
  std::string opcode;
  std::string text;

  std::uint32_t operator[](unsigned index) const { return operands[index]; }
  std::uint32_t end() const { return address + size; }
};

using Insn = const Instruction &;

/// So that a set of registers fits 64 bits.
constexpr unsigned maxRegisters = 64;

/// Every flag is a register of its own.
struct RegisterInfo {
  /// What the ABI lets a function do: change it, or return it as it was. A fixed one holds its
  /// initial value at every call and return.
  enum class Role { Scratch, Preserved, Fixed };

  std::string name;
  unsigned width = 0;
  /// What the ABI promises at a call.
  std::optional<unsigned> initial;
  Role role = Role::Scratch;
};

/// Where a check puts what the image does not place: in addresses that no such chip uses.
struct Placement {
  std::uint32_t stackTop = 0;
  std::uint32_t stackBytes = 0;
  std::uint32_t buffers = 0;
  std::uint32_t buffersEnd = 0;
  /// Buffers begin at multiples of this, with at least as much unmapped memory between them.
  std::uint32_t bufferSpacing = 0;
  std::uint32_t unknownBufferBytes = 0;
  /// The return address of the checked call.
  std::uint32_t exit = 0;
};

/// The registers, the address spaces and the C ABI of a core. Its rules are in Semantics.
struct Architecture {
  const target::Core *core = nullptr;

  std::vector<RegisterInfo> registers;
  /// The index of the register that LLVM calls so; of its lowest part, if it is a pair.
  unsigned (*registerNamed)(std::string_view) = nullptr;
  unsigned stackPointer = 0;
  /// Where a call puts the return address, before Semantics::enter runs.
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
  /// That of the stack pointer at a call.
  unsigned stackAlignment = 1;
  unsigned codeAlignment = 2;
  /// Whether the image is yet to be placed, so that no number is an address in it.
  bool isRelocated = false;
  /// LLVM's number for the syntax of its assembly.
  unsigned syntax = 0;
  /// A pointer to code is its address shifted right by `codeShift`, with `codeTag` set.
  unsigned codeShift = 0;
  unsigned codeTag = 0;
  /// Whether the image's constants may be behind a cache, which shows the addresses of reads.
  bool cachesFlash = false;
  /// Where the ELF file has data address 0, if data and code have an address space each.
  std::uint32_t dataSpace = 0;
  Placement placement;

  /// Whether this data address is that of a peripheral.
  bool (*peripheralAt)(std::uint32_t address) = nullptr;
  /// How many of the instructions after this one it makes conditional. Null for none.
  unsigned (*blockLength)(const Instruction &) = nullptr;
  /// Whether LLVM is wrong to call this encoding unpredictable. Null for never.
  bool (*misjudged)(std::uint32_t encoding) = nullptr;
  /// Whether the manual reserves this encoding, although LLVM decodes it. Null for never.
  bool (*reserved)(std::uint32_t encoding) = nullptr;
  /// Has the last word on Instruction::regular, given all the bytes. Null to leave it.
  bool (*isRegular)(Insn, std::span<const std::uint8_t> bytes) = nullptr;

  std::uint32_t codePointer(std::uint32_t address) const { return address >> codeShift | codeTag; }
};

/// The reference stays valid. The core must be a microcontroller's, or an x86-64 host's.
const Architecture &architectureOf(const target::Core &core);

} // namespace atomc::machine
