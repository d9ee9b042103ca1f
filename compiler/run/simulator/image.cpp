#include "run/simulator/image.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace atomc::simulator {
namespace {

namespace elf = llvm::ELF;
using File = llvm::object::ELF32LEFile;

template <class T> T checked(llvm::Expected<T> value) {
  if (!value)
    throw Fault("the image is malformed: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

std::vector<Segment> readSegments(const File &file) {
  std::vector<Segment> segments;
  for (const auto &header : checked(file.program_headers())) {
    if (header.p_type != elf::PT_LOAD || header.p_memsz == 0)
      continue;
    if (header.p_filesz > header.p_memsz)
      throw Fault("the image is malformed: a segment is larger than its place in memory");
    segments.push_back({.address = header.p_vaddr,
                        .loadAddress = header.p_paddr,
                        .bytes = checked(file.getSegmentContents(header)).vec(),
                        .size = header.p_memsz,
                        .executable = (header.p_flags & elf::PF_X) != 0});
  }
  return segments;
}

std::vector<Symbol> readSymbols(const File &file) {
  std::vector<Symbol> symbols;
  const auto sections = checked(file.sections());
  for (const auto &table : sections) {
    if (table.sh_type != elf::SHT_SYMTAB)
      continue;
    const llvm::StringRef names = checked(file.getStringTableForSymtab(table));
    for (const auto &symbol : checked(file.symbols(&table))) {
      const llvm::StringRef name = checked(symbol.getName(names));
      // Names that start with $ only tell Arm code from data.
      if (name.empty() || name[0] == '$' || symbol.isUndefined() ||
          symbol.st_shndx >= sections.size())
        continue;
      const bool code = (sections[symbol.st_shndx].sh_flags & elf::SHF_EXECINSTR) != 0 &&
                        symbol.getType() != elf::STT_OBJECT;
      const std::uint32_t value = symbol.st_value;
      const bool entry = symbol.getType() == elf::STT_FUNC || symbol.isExternal();
      symbols.push_back({name.str(), code ? value & ~1U : value, code, code && entry});
    }
  }
  // The linker's own markers share addresses with functions, whose names should come last and win.
  std::ranges::sort(symbols, {}, [](const Symbol &symbol) {
    return std::tuple(symbol.address, !symbol.name.starts_with('_'), symbol.name);
  });
  return symbols;
}

} // namespace

Image Image::read(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw Fault("cannot read '" + path + "': " + buffer.getError().message());
  const llvm::StringRef contents = (*buffer)->getBuffer();
  if (!contents.starts_with("\177ELF\1\1"))
    throw Fault("'" + path + "' is not a 32-bit little-endian ELF file");
  const File file = checked(File::create(contents));
  if (file.getHeader().e_type != elf::ET_EXEC)
    throw Fault("'" + path + "' is not a linked program");
  return {file.getHeader().e_machine, readSegments(file), readSymbols(file)};
}

const Symbol &Image::symbol(const std::string &name) const {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  if (found == symbols.end())
    throw Fault("the image has no symbol '" + name + "'");
  return *found;
}

const Symbol *Image::functionAt(std::uint32_t address) const {
  auto at = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  while (at != symbols.begin())
    if ((--at)->entry)
      return &*at;
  return nullptr;
}

std::string Image::describe(std::uint32_t codeAddress) const {
  const Symbol *function = functionAt(codeAddress);
  if (!function)
    return hexAddress(codeAddress);
  return hexAddress(codeAddress) + " (" + function->name + "+" +
         hexAddress(codeAddress - function->address) + ")";
}

std::string hexAddress(std::uint32_t address) {
  return "0x" + llvm::utohexstr(address, /*LowerCase=*/true);
}

} // namespace atomc::simulator
