#pragma once

#include <cstdint>

namespace atomc::simulator::avr {

/// How an instruction finds the memory that it touches.
enum class Addressing : std::uint8_t {
  None,
  /// The register pair `pointer`, plus `offset`.
  Indirect,
  /// The instruction's second word.
  Direct,
  /// The I/O register `offset`.
  Port,
  /// `bytes` bytes from the stack pointer plus `offset`.
  Stack,
  /// Program memory at Z.
  Flash,
};

/// What an instruction reads from memory and what it writes, which libsimavr does not report.
struct Effects {
  bool valid = true;
  Addressing addressing = Addressing::None;
  bool stores = false;
  std::uint8_t bytes = 1;
  std::uint8_t pointer = 0;
  std::int16_t offset = 0;
  /// A bit for each general register that it writes.
  std::uint32_t registers = 0;
};

/// Decodes an instruction's first word, for an ATmega2560.
Effects effectsOf(std::uint16_t opcode);

} // namespace atomc::simulator::avr
