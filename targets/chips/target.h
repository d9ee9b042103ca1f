#pragma once

#include "targets/isa/instruction_set.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Cores and chips, as data. registry.cpp has one record for each.
namespace atomc::target {

/// A design of processor: what all the chips that contain it have in common.
struct Core {
  /// LLVM's. It is empty if the core is not known.
  std::string name;
  const InstructionSet *isa = nullptr;
  /// Whether it may have the DSP extension's flags and the registers of an FPU.
  bool extensions = false;
  /// Whether a long multiplication is quicker for small operands, so that its time shows them.
  bool productsEndEarly = false;
  /// Whether a load or store may overlap the one before it, and so take a cycle less.
  bool overlapsTransfers = false;
};

/// The memory and the tools of a chip that programs are cross-compiled for, and simulated on.
struct Microcontroller {
  /// The flash starts at address 0.
  std::uint32_t flashBytes = 0;
  std::uint32_t ramStart = 0;
  std::uint32_t ramBytes = 0;
  /// The cross compiler, the Debian packages that provide it, and its flags for this chip.
  std::string compiler;
  std::string compilerPackages;
  std::vector<std::string> compilerFlags;
  /// The further flags that link an image for the simulator.
  std::vector<std::string> imageFlags;
  /// The simulator's executable beside atomc, and the Debian package that building it needs.
  std::string simulator;
  std::string simulatorPackage;
  /// Whether simulated cycles are exact, or a model.
  bool exactCycles = false;
};

/// The memory that may be behind a data cache, whose timing shows addresses.
enum class Cached { Nothing, Flash, Everything };

/// A chip, or all the machines that one kind of output is for.
struct Target {
  std::string name;
  const Core *core = nullptr;
  /// What compilers call it. That is the core's name, except where they know each part by its own.
  std::string cpu = core->name;
  unsigned limbBits = core->isa->registerBits;
  Cached cached = Cached::Nothing;
  /// Whether the output is C for any machine, with a limb size that its user may choose.
  bool portable = false;
  std::optional<Microcontroller> microcontroller;

  const InstructionSet &isa() const { return *core->isa; }
};

/// The cores of microcontrollers. The audit reads code for all, even if no target has them.
const std::vector<Core> &allCores();
const Core &findCore(std::string_view name);

struct MemorySizes {
  std::uint32_t flashKilobytes = 0;
  std::uint32_t ramKilobytes = 0;
};

/// The record of a chip, with the tools and the memory map of its family.
Target avrChip(const std::string &name, const std::string &part, MemorySizes memory);
Target cortexMChip(const std::string &name, const std::string &core, MemorySizes memory,
                   Cached cached);

const std::vector<Target> &allTargets();

/// The target of that name, or an Error that lists the names.
const Target &findTarget(std::string_view name);

} // namespace atomc::target
