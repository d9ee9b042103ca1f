#pragma once

#include "targets/cortex-m/core.h"

namespace atomc::simulator::cortex_m {

using target::cortex_m::Core;

constexpr unsigned stackRegister = 13, linkRegister = 14, programRegister = 15;

/// What the simulator must know of a Thumb instruction, and Unicorn does not tell.
struct Effects {
  /// 2 or 4.
  std::uint8_t bytes = 0;
  /// Whether this core has it. Unicorn's Cortex-M0 runs some that the chip does not.
  bool valid = true;
  /// The model's time, without the refill after a branch.
  std::uint8_t cycles = 1;
  /// For `it`: the number of instructions that it makes conditional.
  std::uint8_t conditionals = 0;
  /// Whether it branches even if it goes to the next instruction.
  bool jumps = false;
  /// Whether it loads or stores several words, which no core does at an unaligned address.
  bool multiple = false;
  /// A bit for each register that it writes.
  std::uint16_t registers = 0;
};

/// The cycles that a taken branch adds.
constexpr unsigned refillCycles = 2;

/// The effects of the instruction that starts with these halfwords.
Effects effectsOf(Core core, std::uint16_t first, std::uint16_t second);

} // namespace atomc::simulator::cortex_m
