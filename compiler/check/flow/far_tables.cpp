#include "check/flow/far_tables.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

// A linked image has no relocations, so which table a read is meant for is told from the symbols,
// and from the 16-bit constants in the functions under way. This can only add a finding.

namespace atomc::audit {
namespace {

constexpr std::uint32_t bankBytes = 0x10000;

/// Those that `ldi` loads into a pair of registers, and that `subi` and `sbci` add to one.
void addPairConstants(const Image &image, const Symbol &function,
                      std::vector<std::uint16_t> &constants) {
  enum Opcode : unsigned { Sbci = 0x4, Subi = 0x5, Ldi = 0xe };
  const auto code = image.codeAt(function.address);
  // Assembly often states no size.
  const auto next = std::ranges::find_if(image.symbols, [&](const Symbol &symbol) {
    return symbol.address > function.address && !symbol.label;
  });
  const std::size_t size = function.size != 0            ? function.size
                           : next != image.symbols.end() ? next->address - function.address
                                                         : code.size();
  std::array<std::optional<unsigned>, 16> loaded, subtracted;
  for (std::size_t at = 0; at + 1 < std::min(size, code.size()); at += 2) {
    const unsigned opcode = code[at + 1] >> 4;
    const unsigned reg = code[at] >> 4;
    const unsigned byte = (code[at + 1] & 0xf) << 4 | (code[at] & 0xf);
    if (opcode == Ldi || opcode == Subi)
      (opcode == Ldi ? loaded : subtracted)[reg] = byte;
    if (const auto low = loaded[reg & ~1U]; low && opcode == Ldi && reg % 2 == 1)
      constants.push_back(byte << 8 | *low);
    if (const auto low = subtracted[reg & ~1U]; low && opcode == Sbci && reg % 2 == 1)
      constants.push_back(-(byte << 8 | *low));
  }
}

std::vector<std::uint16_t> constantsUnderWay(const FlowDomain &core, std::uint32_t reader) {
  std::vector<std::uint16_t> constants;
  const auto addAround = [&](std::uint32_t address) {
    if (const Symbol *function = core.image().functionAt(address))
      addPairConstants(core.image(), *function, constants);
  };
  addAround(reader);
  for (const CallSite &site : core.callers())
    addAround(site.address);
  return constants;
}

} // namespace

const Symbol *missedTable(const FlowDomain &core, std::uint32_t reader, Value address) {
  const Image &image = core.image();
  if (address.unknown >= bankBytes)
    return nullptr;
  const auto isTable = [&](const Symbol &symbol) {
    return !symbol.code && symbol.size != 0 && symbol.address < core.architecture().dataSpace;
  };
  const auto reaches = [&](std::int64_t first, std::int64_t end) {
    return first <= address.maximum() && address.bits < end;
  };
  const std::int64_t bank = address.bits / bankBytes;

  std::optional<std::vector<std::uint16_t>> constants;
  const auto pointsInto = [&](const Symbol &table, std::uint32_t bytes) {
    if (!constants)
      constants = constantsUnderWay(core, reader);
    return std::ranges::any_of(*constants, [&](std::uint16_t constant) {
      return (constant - table.address) % bankBytes < bytes;
    });
  };
  // The read is within a table whose very address the code has. Most code has a 0.
  const auto explains = [&](const Symbol &table) {
    return isTable(table) && table.address != 0 &&
           reaches(table.address, table.address + table.size) && pointsInto(table, 1);
  };

  for (const Symbol &table : image.symbols) {
    if (!isTable(table))
      continue;
    const std::int64_t end = std::int64_t{table.address} + table.size;
    for (std::int64_t part = table.address / bankBytes; part * bankBytes < end; ++part) {
      // Where this part of the table would lie, were it in the bank that is read.
      const std::int64_t shift = (bank - part) * bankBytes;
      const std::int64_t first = std::max<std::int64_t>(table.address, part * bankBytes) + shift;
      if (shift == 0 || !reaches(first, std::min(end, (part + 1) * bankBytes) + shift))
        continue;
      const bool wraps = table.address / bankBytes == bank;
      const auto isLikelier = [&](const Symbol &other) {
        return &other != &table && (explains(other) || (!wraps && other.address >= first &&
                                                        other.address <= address.bits));
      };
      if (std::ranges::none_of(image.symbols, isLikelier) &&
          pointsInto(table, std::min<std::int64_t>(table.size,
                                                   address.maximum() - shift - table.address + 1)))
        return &table;
    }
  }
  return nullptr;
}

} // namespace atomc::audit
