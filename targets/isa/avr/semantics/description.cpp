#include "targets/isa/avr/semantics/description.h"

#include <algorithm>
#include <bit>

namespace atomc::machine::avr {
namespace {

std::vector<RegisterInfo> registers() {
  std::vector<RegisterInfo> list;
  list.reserve(Link + 1);
  for (unsigned index = 0; index < 32; ++index)
    list.push_back({"r" + std::to_string(index), 8, index == 1 ? std::optional(0) : std::nullopt});
  for (const char flag : std::string_view("CZNVSHTI"))
    list.push_back({std::string("flag ") + flag, 1, flag == 'I' ? std::optional(1) : std::nullopt});
  list.insert(list.end(), {{"SP", 16, 0},
                           {"RAMPZ", 8},
                           {"EIND", 8, 0},
                           {"the return address", 8 * returnAddressBytes, 0}});
  for (unsigned index = 2; index <= 17; ++index)
    list[index].role = RegisterInfo::Role::Preserved;
  for (const unsigned index : {28U, 29U, unsigned{I}, unsigned{SP}})
    list[index].role = RegisterInfo::Role::Preserved;
  list[1].role = list[EIND].role = RegisterInfo::Role::Fixed;
  return list;
}

} // namespace

Architecture describe(const target::Core &core) {
  return {
      .core = &core,
      .registers = registers(),
      // LLVM calls a pair R25R24.
      .registerNamed = [](std::string_view name) -> unsigned {
        return std::stoi(std::string(name.substr(name.rfind('R') + 1)));
      },
      .stackPointer = SP,
      .link = Link,
      .registerBytes = 1,
      .pointerBytes = 2,
      .argumentRegisters = {24, 22, 20, 18, 16, 14, 12, 10, 8},
      .resultRegister = [](unsigned bytes) { return 26 - std::bit_ceil(std::max(bytes, 2U)); },
      .stackBias = 1,
      .codeShift = 1,
      .dataSpace = 0x800000,
      .placement = {.stackTop = 0x6200,
                    .stackBytes = 0x4000,
                    .buffers = 0x6400,
                    .buffersEnd = 0xff00,
                    .bufferSpacing = 0x100,
                    .unknownBufferBytes = 0x1000,
                    .exit = 0x1fffffe},
      .peripheralAt = [](std::uint32_t address) { return address < ramStart; },
      // LLVM takes these for ld and st through Y.
      .reserved = [](std::uint32_t encoding) { return (encoding & 0xfc0f) == 0x9008; },
  };
}

} // namespace atomc::machine::avr
