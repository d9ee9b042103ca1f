#include "targets/chips/cortex_m.h"

#include "targets/isa/thumb/build_rules.h"
#include "targets/isa/thumb/kernels/kernels.h"
#include "targets/isa/thumb/kernels/stack_wipe.h"

namespace atomc::target {
namespace {

using cortex_m::Core;

/// Either output may run on a core with an FPU, whose exception frame is 104 bytes and a word of
/// alignment. That leaves 148 for a handler, which needs 104 to push every register that it must
/// preserve. Armv8-M's frame for leaving the secure state holds them all, in 212 bytes.
constexpr unsigned interruptBytes = 256;

template <Core core> Target describe(const std::string &cpu, const std::string &triple) {
  const Microcontroller chip{
      .flashBytes = flashBytes(core),
      .ramBytes = ramBytes(core),
      .compiler = "arm-none-eabi-gcc",
      .compilerPackages = "gcc-arm-none-eabi libnewlib-arm-none-eabi",
      .compilerFlags = {"-mcpu=" + cpu, "-mthumb"},
      // The simulator calls functions by name, so the entry point is only a number. --nmagic keeps
      // the ELF headers out of the flash.
      .imageFlags = {"-nostartfiles", "-Wl,--nmagic,-Ttext=0x100,-Tdata=0x20000000,--entry=0x101"},
      .simulator = "atomc-sim-" + cpu,
      .simulatorPackage = "libunicorn-dev",
      .codeFeatures = "+execute-only,+reserve-r9",
      .relativeTables = core == Core::M4};
  return {.name = cpu,
          .triple = triple,
          .cpu = cpu,
          .limbBits = 32,
          .interruptBytes = interruptBytes,
          // The STM32F4 has such a cache, as do many chips that run the Cortex-M0's output.
          .cached = Cached::Flash,
          .generateKernels =
              [](const KernelRequest &request) { return cortex_m::generateKernels(core, request); },
          .microcontroller = chip,
          .generateStackWipe =
              [](const std::string &symbol, unsigned bytes) {
                return cortex_m::generateStackWipe(core, symbol, bytes);
              },
          .generateBinaryKernels =
              [](const KernelRequest &request) {
                return cortex_m::generateBinaryKernels(core, request);
              },
          .buildRules = [](const Output &output) { return cortex_m::buildRules(core, output); }};
}

} // namespace

Target cortexM0Target() {
  return describe<Core::M0>("cortex-m0", "thumbv6m-none-eabi");
}

Target cortexM4Target() {
  return describe<Core::M4>("cortex-m4", "thumbv7em-none-eabi");
}

} // namespace atomc::target
