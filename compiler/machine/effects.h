#pragma once

#include "machine/decoder.h"

namespace atomc::machine {

/// What an instruction writes, and the memory that it reads or writes, if its condition holds.
/// The simulators' libraries do not tell, and traces need it.
struct Effects {
  /// A bit for each register that it writes.
  std::uint64_t registers = 0;
  /// A bit for each register that it forms an address from.
  std::uint64_t addressing = 0;
  /// Its first address, were those registers zero, and the size of that access.
  std::uint32_t offset = 0;
  std::uint8_t bytes = 0;
  std::uint8_t accesses = 0;
  bool stores = false;
  /// Whether the access is to a separate program memory.
  bool readsProgram = false;
  /// Whether it jumps whatever the registers hold.
  bool jumps = false;
};

/// Runs the instruction's rule in a domain that only takes notes. Nothing if it has no rule.
std::optional<Effects> effectsOf(const Architecture &architecture, const Instruction &instruction);

} // namespace atomc::machine
