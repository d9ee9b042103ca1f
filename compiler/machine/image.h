#pragma once

#include "machine/architecture.h"
#include "support/diagnostic.h"

#include <span>

namespace atomc::machine {

struct Section {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  /// Empty if the file holds none, as for .bss.
  std::vector<std::uint8_t> bytes;
  bool writable = false;
  bool executable = false;
};

struct Segment {
  /// Where the program sees it, and where its bytes lie in flash.
  std::uint32_t address = 0;
  std::uint32_t loadAddress = 0;
  std::vector<std::uint8_t> bytes;
  /// Its size in memory, where zeros follow the bytes.
  std::uint32_t size = 0;
  bool executable = false;
};

struct Symbol {
  std::string name;
  /// For a function, that of its first instruction, with no Thumb bit.
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  bool code = false;
  /// A local name with no type, such as that of a loop in assembly.
  bool label = false;
};

/// An ELF file for a microcontroller, or the code of one for x86-64.
struct Image {
  target::Family family = target::Family::None;
  /// That of the core that it was built for; null if the registry has none.
  const Architecture *architecture = nullptr;
  std::vector<Section> sections;
  std::vector<Segment> segments;
  /// In the order of their addresses.
  std::vector<Symbol> symbols;

  /// The bytes from this address to the end of its read-only section; empty if it is in none.
  std::span<const std::uint8_t> constantsAt(std::uint32_t address) const;
  std::span<const std::uint8_t> codeAt(std::uint32_t address) const;

  /// Null if there is none. A name that has two addresses is an Error.
  const Symbol *find(std::string_view name) const;
  /// The function around this address, or else the last that begins before it.
  const Symbol *functionAt(std::uint32_t address) const;
  /// The last function that begins at or before it, passing over labels. It is quick.
  const Symbol *entryBefore(std::uint32_t address) const;
  bool startsFunction(std::uint32_t address) const;
};

/// Why a file is no image.
struct BadImage : Error {
  BadImage(const std::string &message, const std::string &hint)
      : Error(message, hint), problem(message) {}

  std::string problem;
};

/// What a reader demands of a file. Each includes those before it.
enum class Demand { Object, Linked, KnownCore };

/// Throws BadImage.
Image readImage(const std::string &path, Demand demand);

/// The code of an object file for an x86-64 host, at address 0. It must be one section with no
/// relocation, so that any link leaves its bytes as they are. Throws BadImage.
Image readHostObject(const std::string &path);

} // namespace atomc::machine
