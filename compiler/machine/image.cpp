#include "machine/image.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/ARMAttributeParser.h>
#include <llvm/Support/ARMBuildAttributes.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <tuple>

namespace atomc::machine {
namespace {

namespace elf = llvm::ELF;
using ElfObject = llvm::object::ELF32LEObjectFile;

constexpr const char *supportedChips = "the audit reads images for the ATmega2560 and the Cortex-M";

/// More than any of these chips holds.
constexpr std::uint64_t maxLoadedBytes = 16 << 20;

class Reader {
public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  Image read(Demand demand) {
    const auto buffer = open();
    const ElfObject object = valid(ElfObject::create(buffer->getMemBufferRef()));
    const auto &header = object.getELFFile().getHeader();
    if (header.e_machine != elf::EM_AVR && header.e_machine != elf::EM_ARM)
      refuse("is for another processor", supportedChips);
    if (demand != Demand::Object && header.e_type != elf::ET_EXEC)
      refuse("is not a linked program",
             "link it first, so that the audit sees the library's helpers too");
    const bool isAvr = header.e_machine == elf::EM_AVR;
    image_.family = isAvr ? target::Family::Avr : target::Family::Thumb;
    const unsigned version = isAvr ? header.e_flags & elf::EF_AVR_ARCH_MASK : armVersion(object);
    for (const target::Core &core : target::allCores())
      if (!image_.architecture && core.isa->family == image_.family &&
          llvm::is_contained(core.isa->elfArchitectures, version))
        image_.architecture = &architectureOf(core);
    if (demand == Demand::KnownCore && !image_.architecture)
      refuse(isAvr ? "is for another kind of AVR" : "is for another kind of Arm core",
             isAvr ? "build it with -mmcu=" + target::findTarget("avr").cpu
                   : "the audit knows the Cortex-M0, M0+, M3, M4, M23 and M33");
    readSections(object);
    readSymbols(object);
    readSegments(object);
    return std::move(image_);
  }

  Image readHost() {
    const auto buffer = open(elf::ELFCLASS64);
    const auto object = valid(llvm::object::ELF64LEObjectFile::create(buffer->getMemBufferRef()));
    const auto &header = object.getELFFile().getHeader();
    if (header.e_machine != elf::EM_X86_64 || header.e_type != elf::ET_REL)
      refuse("is no object file for x86-64", "");
    image_.family = target::Family::X86;
    image_.architecture = &architectureOf(*target::findTarget("host").core);
    for (const llvm::object::SectionRef &section : object.sections()) {
      const auto patched = valid(section.getRelocatedSection());
      const bool isCode = section.isText() && section.getSize() != 0;
      if ((patched != object.section_end() && patched->isText()) ||
          (isCode && (!image_.sections.empty() || section.getSize() > maxLoadedBytes ||
                      (llvm::object::ELFSectionRef(section).getFlags() & elf::SHF_MERGE) != 0)))
        refuse("has code that depends on how it is linked", "");
      if (!isCode)
        continue;
      const llvm::StringRef bytes = valid(section.getContents());
      image_.sections.push_back({.size = static_cast<std::uint32_t>(bytes.size()),
                                 .bytes = {bytes.begin(), bytes.end()},
                                 .executable = true});
    }
    for (const llvm::object::ELFSymbolRef &symbol : object.symbols())
      if (symbol.getBinding() == elf::STB_WEAK || valid(symbol.getValue()) > maxLoadedBytes)
        refuse("has code that depends on how it is linked", "");
    readSymbols(object);
    return std::move(image_);
  }

private:
  [[noreturn]] void refuse(const std::string &problem, const std::string &hint) const {
    throw BadImage("'" + path_ + "' " + problem, hint);
  }

  template <typename T> T valid(llvm::Expected<T> expected) const {
    if (!expected)
      refuse("is a damaged ELF file: " + llvm::toString(expected.takeError()), "link it again");
    return std::move(*expected);
  }

  std::unique_ptr<llvm::MemoryBuffer> open(unsigned elfClass = elf::ELFCLASS32) const {
    if (llvm::sys::fs::exists(path_) && !llvm::sys::fs::is_regular_file(path_))
      refuse("is not a regular file", "");
    auto buffer = llvm::MemoryBuffer::getFile(path_);
    if (!buffer)
      throw BadImage("cannot read '" + path_ + "': " + buffer.getError().message(), "");
    const llvm::StringRef bytes = (*buffer)->getBuffer();
    if (!bytes.starts_with(elf::ElfMagic) || bytes.size() < elf::EI_NIDENT)
      refuse("is not an ELF file", "give a linked program, or a folder from 'atomc compile'");
    if (bytes.bytes_begin()[elf::EI_CLASS] != elfClass || bytes[elf::EI_DATA] != elf::ELFDATA2LSB)
      refuse("is for another processor", supportedChips);
    return std::move(*buffer);
  }

  /// Tag_CPU_arch, or 0 for an Armv7 of another profile than the microcontrollers'.
  unsigned armVersion(const ElfObject &object) const {
    namespace attribute = llvm::ARMBuildAttrs;
    llvm::ARMAttributeParser parser;
    for (const auto &header : valid(object.getELFFile().sections())) {
      if (header.sh_type != elf::SHT_ARM_ATTRIBUTES || header.sh_size == 0)
        continue;
      const auto bytes = valid(object.getELFFile().getSectionContents(header));
      if (llvm::Error error = parser.parse(bytes, llvm::endianness::little))
        refuse("has damaged build attributes: " + llvm::toString(std::move(error)),
               "link it again");
    }
    const unsigned version = parser.getAttributeValue(attribute::CPU_arch).value_or(0);
    const auto profile = parser.getAttributeValue(attribute::CPU_arch_profile);
    return version == attribute::v7 && profile != attribute::MicroControllerProfile ? 0 : version;
  }

  void readSegments(const ElfObject &object) {
    const auto &file = object.getELFFile();
    std::uint64_t total = 0;
    for (const auto &header : valid(file.program_headers())) {
      if (header.p_type != elf::PT_LOAD || header.p_memsz == 0)
        continue;
      total += header.p_filesz;
      if (header.p_filesz > header.p_memsz || total > maxLoadedBytes)
        refuse("is a damaged ELF file: a segment is larger than its place in memory",
               "link it again");
      image_.segments.push_back({.address = header.p_vaddr,
                                 .loadAddress = header.p_paddr,
                                 .bytes = valid(file.getSegmentContents(header)).vec(),
                                 .size = header.p_memsz,
                                 .executable = (header.p_flags & elf::PF_X) != 0});
    }
  }

  void readSections(const ElfObject &object) {
    const auto &file = object.getELFFile();
    std::uint64_t total = 0;
    for (const auto &header : valid(file.sections())) {
      if (!(header.sh_flags & elf::SHF_ALLOC) || header.sh_size == 0)
        continue;
      total += header.sh_size;
      if (total > maxLoadedBytes || std::uint64_t{header.sh_addr} + header.sh_size > ~0U)
        refuse("has sections that fit no microcontroller", supportedChips);
      Section section{.name = valid(file.getSectionName(header)).str(),
                      .address = header.sh_addr,
                      .size = header.sh_size,
                      .writable = (header.sh_flags & elf::SHF_WRITE) != 0,
                      .executable = (header.sh_flags & elf::SHF_EXECINSTR) != 0};
      if (header.sh_type != elf::SHT_NOBITS)
        section.bytes = valid(file.getSectionContents(header)).vec();
      image_.sections.push_back(std::move(section));
    }
  }

  void readSymbols(const llvm::object::ELFObjectFileBase &object) {
    for (const llvm::object::ELFSymbolRef &entry : object.symbols()) {
      const llvm::StringRef name = valid(entry.getName());
      const unsigned type = entry.getELFType();
      const auto section = valid(entry.getSection());
      if (type > elf::STT_FUNC || name.empty() || name.starts_with("$") || name.starts_with(".L") ||
          section == object.section_end())
        continue;
      image_.symbols.push_back(
          {.name = name.str(),
           .address = static_cast<std::uint32_t>(valid(entry.getValue())),
           .size = static_cast<std::uint32_t>(entry.getSize()),
           .code = type != elf::STT_OBJECT && section->isText() && section->getSize() != 0,
           .label = type == elf::STT_NOTYPE && entry.getBinding() == elf::STB_LOCAL});
    }
    std::ranges::sort(image_.symbols, [](const Symbol &a, const Symbol &b) {
      return std::tie(a.address, b.size, a.name) < std::tie(b.address, a.size, b.name);
    });
  }

  std::string path_;
  Image image_;
};

std::span<const std::uint8_t> bytesAt(const Image &image, std::uint32_t address, bool code) {
  for (const Section &section : image.sections)
    if (!section.writable && (section.executable || !code) &&
        address - section.address < section.bytes.size())
      return std::span(section.bytes).subspan(address - section.address);
  return {};
}

} // namespace

std::span<const std::uint8_t> Image::constantsAt(std::uint32_t address) const {
  return bytesAt(*this, address, false);
}

std::span<const std::uint8_t> Image::codeAt(std::uint32_t address) const {
  return bytesAt(*this, address, true);
}

const Symbol *Image::find(std::string_view name) const {
  const Symbol *found = nullptr;
  for (const Symbol &symbol : symbols) {
    if (symbol.name != name)
      continue;
    if (found && found->address != symbol.address)
      throw Error("the image has several symbols named '" + symbol.name + "'", "rename one");
    found = &symbol;
  }
  return found;
}

const Symbol *Image::functionAt(std::uint32_t address) const {
  const Symbol *around = nullptr;
  const Symbol *before = nullptr;
  for (const Symbol &symbol : symbols) {
    if (!symbol.code || symbol.address > address)
      continue;
    if (!symbol.label || !before || before->label)
      before = &symbol;
    if (address - symbol.address < symbol.size)
      around = &symbol;
  }
  return around ? around : before;
}

const Symbol *Image::entryBefore(std::uint32_t address) const {
  // The linker's own markers share addresses with functions, whose names should win.
  const auto rank = [](const Symbol &symbol) {
    return std::pair(!symbol.name.starts_with('_'), std::string_view(symbol.name));
  };
  const Symbol *best = nullptr;
  auto at = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  while (at != symbols.begin() && (!best || at[-1].address == best->address)) {
    --at;
    if (at->code && !at->label && (!best || rank(*at) > rank(*best)))
      best = &*at;
  }
  return best;
}

bool Image::startsFunction(std::uint32_t address) const {
  auto symbol = std::ranges::lower_bound(symbols, address, {}, &Symbol::address);
  for (; symbol != symbols.end() && symbol->address == address; ++symbol)
    if (symbol->code)
      return true;
  return false;
}

Image readImage(const std::string &path, Demand demand) {
  return Reader(path).read(demand);
}

Image readHostObject(const std::string &path) {
  return Reader(path).readHost();
}

} // namespace atomc::machine
