#include "targets/avr/description.h"

#include "targets/avr/kernels/generate.h"
#include "targets/avr/stack_wipe.h"

namespace atomc::target {

/// LLVM 19 may reload a far stack slot between a `mul` and the copy of its result. That saves the
/// status register in r0, where the product is.
constexpr const char *byteProduct = "mul\t$1, $2\n\tmov\t${0:A}, r0\n\tmov\t${0:B}, r1\n\tclr\tr1";

/// An interrupt stacks a return address of 3 bytes, and its handler may save all 32 registers,
/// SREG, RAMPZ and EIND. The rest is for the return addresses of a handler that saves them in a
/// call.
constexpr unsigned interruptBytes = 48;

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
          .generateBinaryKernels = avr::generateBinaryKernels};
}

} // namespace atomc::target
