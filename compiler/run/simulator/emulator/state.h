#pragma once

#include "machine/image.h"
#include "run/simulator/protocol.h"

#include <array>
#include <cstdint>

/// Runs one call very many times, each time from a state that the caller has copied and changed.
/// The simulators' libraries are too slow for that, so this runs the audit's rules: on numbers, and
/// as the host's own code where they are hot. It counts no cycles, and knows no chip by name.
namespace atomc::emulator {

using simulator::Bytes;

/// Translated code reads and writes these by their offsets.
struct Processor {
  /// As the Architecture numbers them.
  std::array<std::uint32_t, machine::maxRegisters> registers{};
  /// The instructions so far, and where translated code must stop.
  std::uint64_t count = 0;
  std::uint64_t limit = 0;
  std::uint32_t pc = 0;
  /// Inside an IT block: the address of its head, and how many of its members are yet to run.
  std::uint32_t blockHead = 0;
  std::uint32_t conditionals = 0;
};

struct State : Processor {
  /// From Board::dataStart on.
  Bytes data;
};

/// What no run changes.
struct Board {
  /// Of the call that a simulator has set up.
  Board(const target::Target &chip, const machine::Image &image, std::uint32_t function,
        const simulator::Start &setUp);

  /// Whether data has an address space of its own, with registers and ports below the RAM.
  bool hasPorts() const { return architecture.dataSpace != 0; }

  const machine::Architecture &architecture;
  Bytes flash;
  std::uint32_t codeEnd = 0;
  std::uint32_t returnAddress = 0;
  std::uint32_t dataStart;
  std::uint32_t ramStart;
  std::uint32_t ramEnd;
  /// The general registers, which are the first.
  unsigned registerCount;
  /// Whether every access must be aligned, and not only one of several words.
  bool alignsAll;
  /// Before the function's first instruction.
  State start;
};

} // namespace atomc::emulator
