#pragma once

#include "machine/architecture.h"

namespace atomc::simulator::cortex_m {

constexpr unsigned stackRegister = 13, linkRegister = 14, programRegister = 15;

/// How an instruction's time depends on its neighbours, on a core that overlaps transfers.
enum class Pipelining : std::uint8_t {
  None,
  /// Data processing, whose result reaches an address a cycle late.
  Computes,
  /// A single load, which overlaps with a single load before it, and with a transfer after it.
  Load,
  /// A single store of two cycles, which overlaps with a load before it.
  Store,
  /// `it`, which folds onto a 16-bit instruction before it.
  Folds,
};

/// What the simulator must know of a Thumb instruction, and Unicorn does not tell.
struct Timing {
  /// 2 or 4; 0 until it is worked out.
  std::uint8_t bytes = 0;
  /// Whether this core has it. Unicorn's Cortex-M0 runs some that the chip does not.
  bool valid = true;
  /// The model's time on its own, without the refill after a branch.
  std::uint8_t cycles = 1;
  /// For `it`: the number of instructions that it makes conditional.
  std::uint8_t conditionals = 0;
  /// Whether it branches even if it goes to the next instruction.
  bool jumps = false;
  /// Whether it loads or stores several words, which no core does at an unaligned address.
  bool multiple = false;
  /// A bit for each register that it writes.
  std::uint16_t registers = 0;
  /// Where transfers overlap, a bit for each register that it forms an address from.
  std::uint16_t addressing = 0;
  Pipelining pipelining = Pipelining::None;
};

/// The cycles that a taken branch adds.
constexpr unsigned refillCycles = 2;

/// The time of an instruction that runs right after `previous`, without the refill after a branch.
inline unsigned cyclesAfter(const Timing &previous, const Timing &timing) {
  const bool dependent = (previous.registers & timing.addressing) != 0;
  if (dependent)
    return timing.cycles + (previous.pipelining == Pipelining::Computes ? 1 : 0);
  const bool overlaps =
      previous.pipelining == Pipelining::Load &&
      (timing.pipelining == Pipelining::Load || timing.pipelining == Pipelining::Store);
  const bool folds = timing.pipelining == Pipelining::Folds && previous.bytes == 2;
  return timing.cycles - (overlaps || folds ? 1 : 0);
}

/// What it writes and addresses comes from its rule, and its time from a table of opcodes.
Timing timingOf(const machine::Architecture &architecture, const machine::Instruction &instruction);

} // namespace atomc::simulator::cortex_m
