#include "targets/isa/instruction_set.h"

#include "targets/isa/avr/kernels/generate.h"
#include "targets/isa/avr/relaxation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

namespace atomc::target {
namespace avr {
namespace {

/// Inline assembly that sets %0, an upper register, to the byte at offset Z of the table %2, and
/// changes Z. The sum has 24 bits, so the table may lie anywhere in the flash. RAMPZ, at 0x3b, gets
/// its old value back, and so keeps no trace of a secret offset.
constexpr std::string_view flashRead = "subi r30, lo8(-(%2))\n\t"
                                       "sbci r31, hi8(-(%2))\n\t"
                                       "ldi %0, 0\n\t"
                                       "sbci %0, hh8(-(%2))\n\t"
                                       "in r0, 0x3b\n\t"
                                       "out 0x3b, %0\n\t"
                                       "elpm %0, Z\n\t"
                                       "out 0x3b, r0";

/// A macro, since the table must be a constant operand at every level of optimization.
std::string flashReader() {
  std::string out = R"(
/* Reads a byte of a table, wherever in the flash that lies. */
#define ATOMC_IN_FLASH __attribute__((__section__(".progmem.data")))
#define ATOMC_FLASH_BYTE(table, offset) __extension__({ \
  uint16_t atomc_z = (uint16_t)(offset); \
  uint8_t atomc_byte; \
  __asm__( \
)";
  for (const llvm::StringRef instruction : llvm::split(flashRead, "\n\t"))
    out += "    \"" + instruction.str() + "\\n\\t\" \\\n";
  return out + "    : \"=d\"(atomc_byte), \"+z\"(atomc_z) : \"i\"(table)); \\\n  atomc_byte; })\n";
}

/// LLVM's own load reaches only the first 64 KB.
FlashRead flashAccess() {
  std::string assembly(flashRead);
  std::ranges::replace(assembly, '%', '$');
  return {.macros = flashReader(), .assembly = assembly, .constraints = "=d,=z,i,1"};
}

/// LLVM 19 may reload a far stack slot between a `mul` and the copy of its result. That saves the
/// status register in r0, where the product is.
constexpr const char *byteProduct = "mul\t$1, $2\n\tmov\t${0:A}, r0\n\tmov\t${0:B}, r1\n\tclr\tr1";

/// So many pointers are passed in registers. LLVM 19 looks for the others as if a return address
/// had 2 bytes.
constexpr unsigned registerArguments = 9;

/// An interrupt stacks a return address of 3 bytes, and its handler may save all 32 registers,
/// SREG, RAMPZ and EIND. The rest is for the return addresses of a handler that saves them in a
/// call.
constexpr unsigned interruptBytes = 48;

/// Every chip of the family avr6 has the ATmega2560's instructions, its return addresses of 3
/// bytes, and at least its RAM. A program on a host may include the header for its sizes.
std::vector<BuildRule> buildRules(const Output &output) {
  return {{"The chip must be an AT" + output.cpu.substr(2) + " (-mmcu=" + output.cpu +
               "), or another of the family avr6. For any other AVR, use --target portable.",
           "defined(__AVR__) && (!defined(__AVR_ARCH__) || __AVR_ARCH__ != 6)"}};
}

} // namespace
} // namespace avr

const InstructionSet &avr6() {
  static const InstructionSet isa{.family = Family::Avr,
                                  .triple = "avr",
                                  .elfArchitectures = {llvm::ELF::EF_AVR_ARCH_AVR6},
                                  .registerBits = 8,
                                  .interruptBytes = avr::interruptBytes,
                                  .frameBytes = 80,
                                  .wipeOverheadBytes = 24,
                                  .generateKernels = avr::generateKernels,
                                  .generateBinaryKernel = avr::generateBinaryKernel,
                                  .generateStackWipe = avr::generateStackWipe,
                                  .codes = avr::codeGenerator(),
                                  .buildRules = avr::buildRules,
                                  .emission = {.flashRead = avr::flashAccess(),
                                               .byteProduct = avr::byteProduct,
                                               .argumentsBeforeGap = avr::registerArguments,
                                               .unshortenedSection = avr::unshortenedSection,
                                               .mendAssembly = avr::reopenCodeSections,
                                               .mendObject = avr::forbidRelaxation}};
  return isa;
}

} // namespace atomc::target
