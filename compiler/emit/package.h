#pragma once

#include "analysis/fixed_base.h"
#include "emit/settings.h"
#include "lower/signature.h"

#include <set>

namespace atomc::arithmetic {
struct Runtime;
}

namespace atomc::emit {

struct File {
  enum class Role { Header, Driver, Helpers, Runtime, Manifest };

  /// It has no folder.
  std::string name;
  std::string contents;
  Role role = Role::Header;
};

/// What a caller of the generated functions must know besides the settings.
struct Interface {
  /// The sizes of NAME_ctx and NAME_lane, and the width of the integers that they are made of.
  unsigned contextBytes = 0;
  unsigned laneBytes = 0;
  unsigned opaqueWordBits = 0;
  /// The most stack that NAME uses, and that NAME_init or NAME_exp does.
  std::uint64_t stackBytes = 0;
  std::uint64_t twoStepStackBytes = 0;
  /// As in lower::Program.
  std::optional<std::string> declassify;
  bool declassifiesSecrets = false;
  std::optional<std::string> locate;
  /// Whether NAME and NAME_exp take a random generator.
  bool randomized = false;
  std::vector<analysis::QueuePlan> queues;
  std::vector<target::BuildRule> buildRules;
  std::vector<lower::EntryPoint> entryPoints;
  /// Each `count` that the driver passes to `gather`.
  std::set<unsigned> tableLengths;
  std::vector<analysis::TableSize> tables;
  /// The names in C of an operation's `secret` inputs.
  std::vector<std::string> keys;
};

/// A schedule compiled: the files of an output folder, less the manifest.
struct Package {
  Settings settings;
  Interface interface;
  std::vector<File> files;
  /// Packages with the same value can share the files of the runtime, if the depth of its stack
  /// wipe does not matter.
  std::size_t runtimeHash = 0;
  std::shared_ptr<const arithmetic::Runtime> runtime;
  /// The parts of an operation after the first, each with its settings, its runtime and its
  /// `tableLengths`. Their code is in the files above.
  std::vector<Package> parts;
};

/// Throws Error if no exponent of this length meets `requires`, if an integer does not fit 64
/// bits, or if the stack does not fit the target.
Package makePackage(const ir::Schedule &schedule, const Settings &settings);

} // namespace atomc::emit
