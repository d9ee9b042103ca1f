#include "targets/avr/description.h"

#include "targets/avr/kernels/generate.h"
#include "targets/avr/stack_wipe.h"

namespace atomc::target {

Target avrTarget() {
  return {.name = "avr",
          .triple = "avr",
          .cpu = "atmega2560",
          .limbBits = 8,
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
                                             .separateFlash = true},
          .generateStackWipe = avr::generateStackWipe};
}

} // namespace atomc::target
