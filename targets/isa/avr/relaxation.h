#pragma once

#include <string>

/// Under -mrelax, which Clang passes by default, GNU ld deletes bytes from code: it shortens a
/// `call`, and drops a `ret` that follows one. LLVM 19 marks its objects as ready for that, but
/// writes no relocations for their branches, which then miss. So whatever LLVM assembles must keep
/// its length. runtime/include/kernels.h sees to that for C.
namespace atomc::target::avr {

/// The one section of code in which ld shortens no call. It may still drop a `ret` after one.
constexpr const char *unshortenedSection = ".jumptables";

/// The lines of a .S file that open the section for the code `name`.
std::string openCodeSection(const std::string &name);

/// LLVM's assembly, with each section of code opened by `openCodeSection`.
std::string reopenCodeSections(const std::string &assembly);

/// Makes ld leave the code of this ELF object as it is.
void forbidRelaxation(std::string &object);

} // namespace atomc::target::avr
