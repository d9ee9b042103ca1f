#include "targets/isa/avr/simulator/effects.h"

namespace atomc::simulator::avr {
namespace {

constexpr std::uint8_t pointerX = 26, pointerY = 28, pointerZ = 30;
constexpr Effects invalid{.valid = false};
constexpr Effects pushesReturn{
    .addressing = Addressing::Stack, .stores = true, .bytes = 3, .offset = -2};

std::uint32_t pair(unsigned low) {
  return 3U << low;
}

std::uint32_t destination(std::uint16_t opcode) {
  return 1U << (opcode >> 4 & 31);
}

Effects writes(std::uint32_t registers) {
  return {.registers = registers};
}

/// A load into the instruction's register, or a store from it.
Effects transfer(std::uint16_t opcode, bool stores, Addressing addressing, int offset = 0,
                 std::uint8_t pointer = 0) {
  return {.addressing = addressing,
          .stores = stores,
          .pointer = pointer,
          .offset = static_cast<std::int16_t>(offset),
          .registers = stores ? 0 : destination(opcode)};
}

/// 1001 00sd dddd mmmm: lds, sts, ld, st, lpm, elpm, pop and push.
Effects loadOrStore(std::uint16_t opcode) {
  const bool stores = (opcode & 0x200) != 0;
  const unsigned mode = opcode & 15;
  if (mode == 0)
    return transfer(opcode, stores, Addressing::Direct);
  if (mode == 15)
    return transfer(opcode, stores, Addressing::Stack, stores ? 0 : 1);
  const bool flash = mode >= 4 && mode <= 7;
  if (mode == 3 || mode == 8 || mode == 11 || (flash && stores))
    return invalid;
  const std::uint8_t pointer = mode >= 12 ? pointerX : mode >= 8 ? pointerY : pointerZ;
  const bool decrements = !flash && (mode & 3) == 2;
  Effects effects = transfer(opcode, stores, flash ? Addressing::Flash : Addressing::Indirect,
                             decrements ? -1 : 0, pointer);
  if (decrements || (mode & 1) != 0)
    effects.registers |= pair(pointer);
  return effects;
}

/// 1001 010x xxxx xxxx: one operand or none.
Effects unaryOrControl(std::uint16_t opcode) {
  switch (opcode & 15) {
  case 4:
  case 11:
    return invalid;
  case 8:
    if (opcode == 0x9508 || opcode == 0x9518) // ret, reti
      return {.addressing = Addressing::Stack, .bytes = 3, .offset = 1};
    if (opcode == 0x95c8 || opcode == 0x95d8) // lpm, elpm
      return {.addressing = Addressing::Flash, .pointer = pointerZ, .registers = 1};
    // Flags and wdr remain. Nothing would end a sleep or a break, and the flash is read-only.
    return opcode < 0x9500 || opcode == 0x95a8 ? Effects{} : invalid;
  case 9: // ijmp, icall
    if ((opcode & 0xe0) != 0)
      return invalid;
    return (opcode & 0x100) != 0 ? pushesReturn : Effects{};
  case 12:
  case 13: // jmp
    return {};
  case 14:
  case 15:
    return pushesReturn;
  default:
    return writes(destination(opcode));
  }
}

/// 1001 xxxx xxxx xxxx.
Effects groupNine(std::uint16_t opcode) {
  const unsigned kind = opcode >> 8 & 15;
  if (kind < 4)
    return loadOrStore(opcode);
  if (kind < 6)
    return unaryOrControl(opcode);
  if (kind < 8) // adiw, sbiw
    return writes(pair(24 + 2 * (opcode >> 4 & 3)));
  if (kind < 12) // cbi, sbic, sbi, sbis
    return {.addressing = Addressing::Port,
            .stores = kind % 2 == 0,
            .offset = static_cast<std::int16_t>(opcode >> 3 & 31)};
  return writes(pair(0)); // mul
}

/// 00xx xxxx xxxx xxxx below cpi: two registers.
Effects binary(std::uint16_t opcode) {
  if (opcode < 0x100)
    return opcode == 0 ? Effects{} : invalid;
  if (opcode < 0x200) // movw
    return writes(pair(2 * (opcode >> 4 & 15)));
  if (opcode < 0x400) // signed and fractional products
    return writes(pair(0));
  const unsigned kind = opcode >> 10;
  const bool compares = kind == 1 || kind == 4 || kind == 5;
  return writes(compares ? 0 : destination(opcode));
}

} // namespace

Effects effectsOf(std::uint16_t opcode) {
  switch (opcode >> 12) {
  case 0x0:
  case 0x1:
  case 0x2:
    return binary(opcode);
  case 0x3: // cpi
  case 0xc: // rjmp
    return {};
  case 0x8:
  case 0xa: // ldd, std
    return transfer(opcode, (opcode & 0x200) != 0, Addressing::Indirect,
                    (opcode >> 8 & 32) | (opcode >> 7 & 24) | (opcode & 7),
                    (opcode & 8) != 0 ? pointerY : pointerZ);
  case 0x9:
    return groupNine(opcode);
  case 0xb: // in, out
    return transfer(opcode, (opcode & 0x800) != 0, Addressing::Port,
                    (opcode >> 5 & 48) | (opcode & 15));
  case 0xd: // rcall
    return pushesReturn;
  case 0xf: // branches, bld, bst and skips
    if ((opcode & 0x808) == 0x808)
      return invalid;
    return writes((opcode & 0xe00) == 0x800 ? destination(opcode) : 0);
  default: // an immediate operand
    return writes(1U << (16 + (opcode >> 4 & 15)));
  }
}

} // namespace atomc::simulator::avr
