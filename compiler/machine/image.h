#pragma once

#include "machine/architecture.h"

#include <optional>
#include <span>

namespace atomc::audit {

struct Section {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  /// Empty if the file holds none, as for .bss.
  std::vector<std::uint8_t> bytes;
  bool writable = false;
  bool executable = false;
};

struct Symbol {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  bool code = false;
  /// A local name with no type, such as that of a loop in assembly.
  bool label = false;
};

/// A linked program.
struct Image {
  const Architecture *architecture = nullptr;
  std::vector<Section> sections;
  /// In the order of their addresses.
  std::vector<Symbol> symbols;

  /// The bytes from this address to the end of its read-only section; empty if it is in none.
  std::span<const std::uint8_t> constantsAt(std::uint32_t address) const;
  std::span<const std::uint8_t> codeAt(std::uint32_t address) const;

  /// Null if there is none. A name that has two addresses is an Error.
  const Symbol *find(std::string_view name) const;
  /// The function around this address, or else the last that begins before it.
  const Symbol *functionAt(std::uint32_t address) const;
  bool startsFunction(std::uint32_t address) const;
};

/// Throws Error unless the file is a linked ELF image for a chip that has an instruction table.
Image readImage(const std::string &path);

} // namespace atomc::audit
