#include "targets/chips/avr.h"

#include "targets/isa/avr/kernels/generate.h"
#include "targets/isa/avr/kernels/stack_wipe.h"

namespace atomc::target {

/// LLVM 19 may reload a far stack slot between a `mul` and the copy of its result. That saves the
/// status register in r0, where the product is.
constexpr const char *byteProduct = "mul\t$1, $2\n\tmov\t${0:A}, r0\n\tmov\t${0:B}, r1\n\tclr\tr1";

/// An interrupt stacks a return address of 3 bytes, and its handler may save all 32 registers,
/// SREG, RAMPZ and EIND. The rest is for the return addresses of a handler that saves them in a
/// call.
constexpr unsigned interruptBytes = 48;

/// Every chip of the family avr6 has the ATmega2560's instructions, its return addresses of 3
/// bytes, and at least its RAM. A program on a host may include the header for its sizes.
static std::vector<BuildRule> avrBuildRules(const Output & /*output*/) {
  return {{"The chip must be an ATmega2560 (-mmcu=atmega2560), or another of the family avr6. For "
           "any other AVR, use --target portable.",
           "defined(__AVR__) && (!defined(__AVR_ARCH__) || __AVR_ARCH__ != 6)"}};
}

Target avrTarget() {
  return {.name = "avr",
          .triple = "avr",
          .cpu = "atmega2560",
          .limbBits = 8,
          .interruptBytes = interruptBytes,
          .generateKernels = avr::generateKernels,
          .microcontroller = Microcontroller{.flashBytes = 256 * 1024,
                                             .ramBytes = 8 * 1024,
                                             .compiler = "avr-gcc",
                                             .compilerPackages = "gcc-avr avr-libc",
                                             .compilerFlags = {"-mmcu=atmega2560"},
                                             .imageFlags = {"-nostartfiles"},
                                             .simulator = "atomc-sim-avr",
                                             .simulatorPackage = "libsimavr-dev",
                                             .exactCycles = true,
                                             .separateFlash = true,
                                             .byteProduct = byteProduct},
          .generateStackWipe = avr::generateStackWipe,
          .generateBinaryKernels = avr::generateBinaryKernels,
          .buildRules = avrBuildRules};
}

} // namespace atomc::target
