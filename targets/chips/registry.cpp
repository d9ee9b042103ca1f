#include "targets/chips/target.h"

#include "support/diagnostic.h"

namespace atomc::target {
namespace {

template <typename Record>
const Record &findRecord(const std::vector<Record> &records, const std::string &kind,
                         std::string_view name) {
  std::string names;
  for (const Record &record : records) {
    if (record.name == name)
      return record;
    names += (names.empty() ? "" : ", ") + record.name;
  }
  throw Error("there is no " + kind + " '" + std::string(name) + "'",
              "the " + kind + "s are " + names);
}

/// The machine that atomc runs on: assembly kernels on x86-64, and 64-bit C elsewhere.
const InstructionSet &hostInstructions() {
#if defined(__x86_64__) && defined(__ELF__) && defined(__LP64__)
  return amd64();
#else
  static const InstructionSet unknown{.registerBits = 64, .interruptBytes = amd64().interruptBytes};
  return unknown;
#endif
}

} // namespace

const std::vector<Core> &allCores() {
  static const std::vector<Core> cores{
      {.name = "avr6", .isa = &avr6()},
      {.name = "cortex-m0", .isa = &armv6m()},
      {.name = "cortex-m3",
       .isa = &armv7m(),
       .extensions = true,
       .productsEndEarly = true,
       .overlapsTransfers = true},
      {.name = "cortex-m4", .isa = &armv7em(), .extensions = true, .overlapsTransfers = true},
      {.name = "cortex-m23", .isa = &armv8mBaseline()},
      {.name = "cortex-m33", .isa = &armv8mMainline(), .extensions = true},
  };
  return cores;
}

const std::vector<Target> &allTargets() {
  // The chip is not known, so these are a Cortex-M's. The 32 registers of a RISC-V fit too.
  static const InstructionSet c99{.registerBits = 32, .interruptBytes = armv6m().interruptBytes};
  static const Core anyCore{.isa = &c99};
  static const Core hostCore{.isa = &hostInstructions()};
  static const std::vector<Target> targets{
      {.name = "host", .core = &hostCore, .cached = Cached::Everything},
      {.name = "portable", .core = &anyCore, .cached = Cached::Flash, .portable = true},
      avrChip("avr", "atmega2560", {256, 8}),
      // The memory of the micro:bit's nRF51822. Many chips that run this output cache their flash.
      cortexMChip("cortex-m0", "cortex-m0", {256, 16}, Cached::Flash),
      // The main banks of an STM32F407.
      cortexMChip("cortex-m4", "cortex-m4", {1024, 128}, Cached::Flash),
  };
  return targets;
}

Target avrChip(const std::string &name, const std::string &part, MemorySizes memory) {
  return {.name = name,
          .core = &findCore("avr6"),
          .cpu = part,
          .microcontroller = Microcontroller{.flashBytes = memory.flashKilobytes * 1024,
                                             .ramStart = 0x200,
                                             .ramBytes = memory.ramKilobytes * 1024,
                                             .compiler = "avr-gcc",
                                             .compilerPackages = "gcc-avr avr-libc",
                                             .compilerFlags = {"-mmcu=" + part},
                                             .imageFlags = {"-nostartfiles"},
                                             .simulator = "atomc-sim-avr",
                                             .simulatorPackage = "libsimavr-dev",
                                             .exactCycles = true}};
}

Target cortexMChip(const std::string &name, const std::string &core, MemorySizes memory,
                   Cached cached) {
  const Microcontroller chip{
      .flashBytes = memory.flashKilobytes * 1024,
      .ramStart = 0x20000000,
      .ramBytes = memory.ramKilobytes * 1024,
      .compiler = "arm-none-eabi-gcc",
      .compilerPackages = "gcc-arm-none-eabi libnewlib-arm-none-eabi",
      .compilerFlags = {"-mcpu=" + core, "-mthumb"},
      // The simulator calls functions by name, so the entry point is only a number. --nmagic keeps
      // the ELF headers out of the flash.
      .imageFlags = {"-nostartfiles", "-Wl,--nmagic,-Ttext=0x100,-Tdata=0x20000000,--entry=0x101"},
      .simulator = "atomc-sim-" + core,
      .simulatorPackage = "libunicorn-dev"};
  return {.name = name, .core = &findCore(core), .cached = cached, .microcontroller = chip};
}

const Core &findCore(std::string_view name) {
  return findRecord(allCores(), "core", name);
}

const Target &findTarget(std::string_view name) {
  return findRecord(allTargets(), "target", name);
}

} // namespace atomc::target
