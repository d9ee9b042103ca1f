#include "targets/isa/thumb/simulator/effects.h"

#include <bit>

namespace atomc::simulator::cortex_m {
namespace {

// The times are those of Arm's technical reference manuals: DDI 0432C, table 3-1, for the
// Cortex-M0, and DDI 0439D, section 3.3, for the Cortex-M4.
constexpr std::uint8_t transferCycles = 2;
/// A load into pc takes at least 5 with the refill, and a table branch at least 6.
constexpr std::uint8_t loadedJumpCycles = 5 - refillCycles;
constexpr std::uint8_t tableBranchCycles = 6 - refillCycles;
/// `mrs`, `msr` and the barriers on the Cortex-M0.
constexpr std::uint8_t m0SystemCycles = 4;
/// `mrs`, `msr` and `cps` on the Cortex-M4 take 1 or 2.
constexpr std::uint8_t m4SystemCycles = 2;
/// A division takes 2 to 12, by its operands.
constexpr std::uint8_t divisionCycles = 12;

unsigned field(unsigned word, unsigned lowest, unsigned width) {
  return word >> lowest & ((1U << width) - 1);
}

std::uint16_t only(unsigned reg) {
  return 1U << reg;
}

Effects writing(unsigned registers) {
  const bool jumps = (registers & only(programRegister)) != 0;
  return {.jumps = jumps,
          .registers = static_cast<std::uint16_t>(registers),
          .pipelining = jumps ? Pipelining::None : Pipelining::Computes};
}

/// One load or store.
Effects transfer(bool load, unsigned written, unsigned addressing) {
  Effects effects = writing(written);
  effects.addressing = addressing;
  effects.cycles = effects.jumps ? loadedJumpCycles : transferCycles;
  if (!effects.jumps)
    effects.pipelining = load ? Pipelining::Load : Pipelining::Store;
  return effects;
}

/// The same at a constant offset, without writeback. The Cortex-M4 stores beside the next
/// instruction.
Effects transferAtOffset(Core core, bool load, unsigned data, unsigned base) {
  if (load || core == Core::M0)
    return transfer(load, load ? data : 0, base);
  return {.addressing = static_cast<std::uint16_t>(base)};
}

Effects transferMany(unsigned list, bool load, unsigned base, bool writesBack = true) {
  Effects effects = writing((load ? list : 0) | (writesBack ? base : 0));
  effects.cycles = 1 + std::popcount(list);
  effects.multiple = true;
  effects.addressing = base;
  effects.pipelining = Pipelining::None;
  return effects;
}

/// 0100 01: `add`, `cmp` and `mov` on any register, `bx` and `blx`.
Effects highRegisters(unsigned word) {
  switch (field(word, 8, 2)) {
  case 1:
    return {};
  case 3:
    return writing(only(programRegister) | (field(word, 7, 1) ? only(linkRegister) : 0));
  default:
    return writing(only(field(word, 7, 1) << 3 | field(word, 0, 3)));
  }
}

/// 1011: the stack, extensions, byte reversals, `cbz`, `it` and hints.
Effects miscellaneous(Core core, unsigned word) {
  const unsigned list = field(word, 0, 8);
  switch (field(word, 8, 4)) {
  case 0x0:
    return writing(only(stackRegister));
  case 0x1:
  case 0x3:
  case 0x9:
  case 0xb:
    return {.valid = core == Core::M4};
  case 0x2:
  case 0xa:
    return writing(only(field(word, 0, 3)));
  case 0x4:
  case 0x5:
    return transferMany(list | field(word, 8, 1) << linkRegister, false, only(stackRegister));
  case 0x6:
    return {.cycles = core == Core::M4 ? m4SystemCycles : std::uint8_t{1}};
  case 0xc:
  case 0xd: {
    Effects effects =
        transferMany(list | field(word, 8, 1) << programRegister, true, only(stackRegister));
    effects.cycles += core == Core::M0 && effects.jumps ? 1 : 0;
    return effects;
  }
  case 0xf:
    if (const unsigned mask = field(word, 0, 4))
      return {.valid = core == Core::M4,
              .conditionals = static_cast<std::uint8_t>(4 - std::countr_zero(mask)),
              .pipelining = Pipelining::Folds};
    return {};
  default:
    return {};
  }
}

Effects narrow(Core core, unsigned word) {
  const unsigned low = only(field(word, 0, 3));
  const unsigned high = only(field(word, 8, 3));
  const unsigned base = only(field(word, 3, 3));
  const bool load = field(word, 11, 1) != 0;
  switch (word >> 12) {
  case 0x0:
  case 0x1:
    return writing(low);
  case 0x2:
  case 0x3:
    return writing(field(word, 11, 2) == 1 ? 0 : high);
  case 0x4: {
    if (load)
      return transfer(true, high, 0);
    if (field(word, 10, 1))
      return highRegisters(word);
    const unsigned operation = field(word, 6, 4);
    const bool compares = operation == 0x8 || operation == 0xa || operation == 0xb;
    return writing(compares ? 0 : low);
  }
  case 0x5: {
    const bool reads = field(word, 9, 3) >= 3;
    return transfer(reads, reads ? low : 0, base | only(field(word, 6, 3)));
  }
  case 0x6:
  case 0x7:
  case 0x8:
    return transferAtOffset(core, load, low, base);
  case 0x9:
    return transferAtOffset(core, load, high, only(stackRegister));
  case 0xa:
    return writing(high);
  case 0xb:
    return miscellaneous(core, word);
  case 0xc:
    return transferMany(field(word, 0, 8), load, high);
  case 0xd:
    return {};
  default:
    return writing(only(programRegister));
  }
}

/// 1110 100: several words, two words, exclusives and table branches.
Effects wideTransferMany(unsigned first, unsigned second) {
  const bool load = field(first, 4, 1) != 0;
  const unsigned base = only(field(first, 0, 4));
  const bool writesBack = field(first, 5, 1) != 0;
  const unsigned data = only(field(second, 12, 4));
  if (!field(first, 6, 1))
    return transferMany(second, load, base, writesBack);
  if (writesBack || field(first, 8, 1)) {
    Effects effects = transferMany(data | only(field(second, 8, 4)), load, base, writesBack);
    // `strd` may store one register twice.
    effects.cycles = 3;
    return effects;
  }
  // A table branch has 15 in the place of the loaded register.
  if (load && data == only(programRegister)) {
    Effects effects = transfer(true, data, base | only(field(second, 0, 4)));
    effects.cycles = tableBranchCycles;
    return effects;
  }
  // An exclusive store writes a status, and is pipelined as a load.
  return transfer(true, load ? data : only(field(second, field(first, 7, 1) ? 0 : 8, 4)), base);
}

/// 1111 100: one byte, halfword or word.
Effects wideTransfer(unsigned first, unsigned second) {
  const unsigned base = field(first, 0, 4);
  const unsigned data = field(second, 12, 4);
  const bool hint = data == programRegister && field(first, 5, 2) != 2;
  const bool load = field(first, 4, 1) != 0;
  const unsigned loaded = load && !hint ? only(data) : 0;
  const bool longOffset = base == programRegister || field(first, 7, 1) != 0;
  if (!longOffset && !field(second, 11, 1))
    return transfer(load, loaded, only(base) | only(field(second, 0, 4)));
  if (!longOffset && field(second, 8, 1))
    return transfer(load, loaded | only(base), only(base));
  return transferAtOffset(Core::M4, load, loaded, only(base));
}

/// `mrs`, `msr`, hints and barriers.
Effects wideSystem(Core core, unsigned first, unsigned second) {
  const unsigned group = field(first, 4, 3);
  Effects effects{.registers = group >= 6 ? only(field(second, 8, 4)) : std::uint16_t{0}};
  const bool isb = group == 3 && field(second, 4, 4) == 6;
  if (core == Core::M0)
    effects.cycles = m0SystemCycles;
  else if (isb)
    effects.cycles = 1 + refillCycles;
  else if (group < 2 || group >= 6)
    effects.cycles = m4SystemCycles;
  return effects;
}

/// 1111 0 with the top bit of the second halfword: all the wide instructions that ARMv6-M has,
/// and the wide `b`, which it lacks.
Effects wideControl(Core core, unsigned first, unsigned second) {
  if (field(second, 14, 1)) {
    Effects effects = writing(only(programRegister) | only(linkRegister));
    effects.cycles = core == Core::M0 ? 2 : 1;
    return effects;
  }
  if (!field(second, 12, 1) && field(first, 7, 3) == 7)
    return wideSystem(core, first, second);
  return {.valid = core == Core::M4, .jumps = field(second, 12, 1) != 0};
}

Effects thumb2(unsigned first, unsigned second) {
  const unsigned result = field(second, 8, 4);
  // Coprocessors, the FPU among them, and the vector transfers that Unicorn lends to every core.
  if ((first & 0xec00) == 0xec00 || (first & 0xff10) == 0xf900)
    return {.valid = false};
  if (first >> 9 == 0b1110100)
    return wideTransferMany(first, second);
  if (first >> 9 == 0b1111100)
    return wideTransfer(first, second);
  if ((first & 0xffd0) == 0xfb90)
    return {
        .cycles = divisionCycles, .registers = only(result), .pipelining = Pipelining::Computes};
  if (first >> 7 == 0b111110111)
    return writing(only(result) | only(field(second, 12, 4)));
  // A comparison has 15 in the place of the result.
  return writing(result == programRegister ? 0 : only(result));
}

} // namespace

Effects effectsOf(Core core, std::uint16_t first, std::uint16_t second) {
  const bool wide = first >= 0xe800;
  Effects effects;
  if (!wide)
    effects = narrow(core, first);
  else if (first >> 11 == 0b11110 && second >> 15)
    effects = wideControl(core, first, second);
  else if (core == Core::M4)
    effects = thumb2(first, second);
  else
    effects.valid = false;
  if (core == Core::M0) {
    effects.addressing = 0;
    effects.pipelining = Pipelining::None;
  }
  effects.bytes = wide ? 4 : 2;
  return effects;
}

} // namespace atomc::simulator::cortex_m
