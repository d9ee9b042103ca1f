#include "targets/isa/avr/relaxation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>

#include <cstddef>

namespace atomc::target::avr {

// ld relaxes no section that lacks the flag "x", which LLVM forces on any named .text.*. The linker
// scripts put .jumptables.* among the code, and after the data that must stay below 64 KB.
std::string openCodeSection(const std::string &name) {
  return "#ifndef __clang__\n\t.section\t.text." + name +
         ", \"ax\", @progbits\n#else /* Its branches do not survive -mrelax. */\n\t.section\t" +
         unshortenedSection + '.' + name + ", \"a\", @progbits\n#endif\n";
}

std::string reopenCodeSections(const std::string &assembly) {
  std::string out;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(assembly).rtrim(), '\n')) {
    llvm::StringRef rest = line;
    out += rest.consume_front("\t.section\t.text.") ? openCodeSection(rest.split(',').first.str())
                                                    : line.str() + '\n';
  }
  return out;
}

void forbidRelaxation(std::string &object) {
  char &lowFlags = object.at(offsetof(llvm::ELF::Elf32_Ehdr, e_flags));
  lowFlags = static_cast<char>(lowFlags & ~llvm::ELF::EF_AVR_LINKRELAX_PREPARED);
}

} // namespace atomc::target::avr
