#include "targets/isa/thumb/semantics/description.h"

#include <llvm/ADT/StringRef.h>

#include <bit>

namespace atomc::machine::thumb {
namespace {

unsigned blockLength(Insn i) {
  return i.opcode == "t2IT" ? 4 - std::countr_zero(i.encoding) : 0;
}

/// ldrd and strd that first move the stack pointer, with two registers below it.
bool misjudged(std::uint32_t encoding) {
  const auto plain = [](unsigned index) { return index < SP || index == LR; };
  return (encoding & 0xff6f) == 0xe96d && plain(encoding >> 28) && plain(encoding >> 24 & 0xf);
}

unsigned registerNamed(std::string_view name) {
  if (name == "SP" || name == "LR" || name == "PC")
    return name == "SP" ? SP : name == "LR" ? LR : PC;
  unsigned number = 0;
  llvm::StringRef(name).substr(1).consumeInteger(10, number);
  if (name.starts_with('R'))
    return number;
  if (name.starts_with('S'))
    return S0 + number;
  return name.starts_with('D') ? S0 + 2 * number : maxRegisters;
}

std::vector<RegisterInfo> registers(bool withExtensions) {
  std::vector<RegisterInfo> list;
  const auto define = [&](const std::string &name, unsigned width) {
    list.push_back({name, width});
  };
  for (unsigned index = 0; index < SP; ++index)
    define("r" + std::to_string(index), 32);
  for (const char *name : {"sp", "lr", "pc"})
    define(name, 32);
  for (const char *name : {"flag N", "flag Z", "flag C", "flag V", "PRIMASK"})
    define(name, 1);
  if (withExtensions) {
    define("flag Q", 1);
    define("flags GE", 4);
    for (unsigned index = 0; index < 32; ++index)
      define("s" + std::to_string(index), 32);
  }
  for (unsigned index = 0; index < list.size(); ++index)
    if ((index >= 4 && index <= 11) || index == SP || index == PRIMASK || index >= S0 + 16)
      list[index].role = RegisterInfo::Role::Preserved;
  return list;
}

} // namespace

Architecture describe(const target::Core &core) {
  return {
      .core = &core,
      .registers = registers(core.extensions),
      .registerNamed = registerNamed,
      .stackPointer = SP,
      .link = LR,
      .registerBytes = 4,
      .pointerBytes = 4,
      .argumentRegisters = {0, 1, 2, 3},
      .stackArguments = 4,
      .resultRegister = [](unsigned) { return 0U; },
      .stackAlignment = 8,
      .codeTag = 1,
      .cachesFlash = true,
      .placement = {.stackTop = 0xd0100000,
                    .stackBytes = 0x48000,
                    .buffers = 0xd0200000,
                    .buffersEnd = 0xd8000000,
                    .bufferSpacing = 0x200000,
                    .unknownBufferBytes = 0x4000,
                    .exit = 0xdffffffe},
      // The Peripheral and the System region of the memory map.
      .peripheralAt =
          [](std::uint32_t address) { return address >> 29 == 2 || address >> 29 == 7; },
      .blockLength = blockLength,
      .misjudged = misjudged,
  };
}

} // namespace atomc::machine::thumb
