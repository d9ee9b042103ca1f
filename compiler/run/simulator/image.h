#pragma once

#include "run/simulator/protocol.h"

namespace atomc::simulator {

struct Segment {
  /// Where the program sees it, and where its bytes lie in flash.
  std::uint32_t address = 0;
  std::uint32_t loadAddress = 0;
  Bytes bytes;
  /// Its size in memory, where zeros follow the bytes.
  std::uint32_t size = 0;
  bool executable = false;
};

struct Symbol {
  std::string name;
  /// For code, the byte address of its first instruction, with no Thumb bit.
  std::uint32_t address = 0;
  bool code = false;
  /// Whether it is typed as a function or is global: profiles pass over other labels.
  bool entry = false;
};

/// A linked 32-bit little-endian ELF file.
struct Image {
  /// ELF's number for the architecture.
  unsigned machine = 0;
  std::vector<Segment> segments;
  /// In order of address.
  std::vector<Symbol> symbols;

  static Image read(const std::string &path);

  /// The symbol of that name, or a Fault.
  const Symbol &symbol(const std::string &name) const;
  /// The function that holds the address, or null.
  const Symbol *functionAt(std::uint32_t address) const;
  /// Such as `0x1a4 (rsa_mul+0x12)`.
  std::string describe(std::uint32_t codeAddress) const;
};

std::string hexAddress(std::uint32_t address);

} // namespace atomc::simulator
