#include "targets/isa/x86-64/semantics/description.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace atomc::machine::x86 {
namespace {

constexpr std::array<llvm::StringLiteral, 8> oldNames{"ax", "cx", "dx", "bx",
                                                      "sp", "bp", "si", "di"};

std::vector<RegisterInfo> registerTable() {
  std::vector<RegisterInfo> list;
  list.reserve(NoRegister + 1);
  for (unsigned index = 0; index < YMM0; ++index)
    list.push_back({'r' + (index < R8 ? oldNames[index].str() : std::to_string(index)), 64});
  for (unsigned index = 0; index < 16; ++index)
    list.push_back({"ymm" + std::to_string(index), 256});
  for (const char *name : {"flag CF", "flag ZF", "flag SF", "flag OF"})
    list.push_back({name, 1});
  list.insert(list.end(), {{"the return address", 64}, {"no register", 1}});
  for (unsigned index = 0; index < YMM0; ++index)
    if (index == RBX || index == RSP || index == RBP || index >= R8 + 4)
      list[index].role = RegisterInfo::Role::Preserved;
  return list;
}

/// The table has no rip and no segment, so no rule sees an address that uses one.
unsigned indexOfRegister(std::string_view llvmName) {
  if (llvmName.empty())
    return NoRegister;
  const std::string lower = llvm::StringRef(llvmName).lower();
  llvm::StringRef name = lower;
  unsigned number = 0;
  if (name.consume_front("xmm") || name.consume_front("ymm"))
    return !name.getAsInteger(10, number) && number < 16 ? YMM0 + number : maxRegisters;
  if (!name.consume_front("r") && !name.consume_front("e"))
    return maxRegisters;
  if (const auto *old = llvm::find(oldNames, name); old != oldNames.end())
    return old - oldNames.begin();
  name.consume_back("d");
  return !name.getAsInteger(10, number) && number < 16 ? number : maxRegisters;
}

/// LLVM names an instruction alike with a prefix that changes or forbids it. So all that may come
/// first is a prefix that is part of one of these opcodes, and then one REX.
bool hasStrayPrefix(std::uint32_t encoding) {
  const auto startsWith = [&](std::initializer_list<unsigned> bytes) {
    return llvm::is_contained(bytes, encoding & 0xff);
  };
  const unsigned prefix = startsWith({0x66, 0xf3}) ? encoding & 0xff : 0;
  encoding >>= prefix != 0 ? 8 : 0;
  const bool hasRex = (encoding & 0xf0) == 0x40;
  encoding >>= hasRex ? 8 : 0;
  if (prefix == 0)
    return (encoding & 0xf0) == 0x40 || (hasRex && startsWith({0xc4, 0xc5})) ||
           startsWith({0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xd5, 0xf0, 0xf2, 0xf3});
  if (!startsWith({0x0f}))
    return true;
  encoding >>= 8;
  return prefix == 0xf3 ? !startsWith({0x1e, 0x38, 0x6f, 0x7e, 0x7f})
                        : !startsWith({0x38, 0x3a, 0x6c, 0x6e, 0x6f, 0x70, 0x73, 0x76, 0x7e, 0xd6,
                                       0xdb, 0xeb, 0xef, 0xfa});
}

/// The no-operations that assemblers pad with have any number of prefixes.
bool isRegularEncoding(Insn instruction, std::span<const std::uint8_t> bytes) {
  llvm::StringRef rest = llvm::toStringRef({bytes.data(), bytes.size()}).ltrim('\x66');
  rest.consume_front("\x2e");
  // LLVM decodes a longer one, at which the processor faults.
  constexpr std::size_t longestInstruction = 15;
  return bytes.size() <= longestInstruction &&
         (rest == "\x90" || rest.starts_with("\x0f\x1f") ||
          (instruction.regular && !hasStrayPrefix(instruction.encoding)));
}

} // namespace

/// The System V ABI. The kernels have no use for its red zone, so whatever lies below the stack
/// pointer counts as lost, as on the chips.
Architecture describe(const target::Core &core) {
  return {.core = &core,
          .registers = registerTable(),
          .registerNamed = indexOfRegister,
          .stackPointer = RSP,
          .link = Link,
          .registerBytes = 8,
          .pointerBytes = 8,
          .argumentRegisters = {RDI, RSI, RDX, RCX, R8, R8 + 1},
          .resultRegister = [](unsigned) -> unsigned { return RAX; },
          .stackAlignment = 16,
          .codeAlignment = 1,
          .isRelocated = true,
          .syntax = 1,
          .placement = {.stackBytes = 1 << 16, .exit = 0xfffffff0},
          .isRegular = isRegularEncoding};
}

} // namespace atomc::machine::x86
