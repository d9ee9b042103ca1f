#pragma once

#include "support/source_file.h"
#include "targets/chips/target.h"

#include <gmpxx.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace atomc::request {

// The enumerators of a choice are in the order of their names in options.def.

/// How the schedule's code is delivered. The runtime always comes as sources.
enum class Form { C, Assembly, Llvm, Object };
enum class Memory { Masked, Indexed };
/// What the code holds against: one power trace too, or only timing, branches and addresses.
enum class Protection { Power, Flow };

/// What -D gives: values for `const`s, and files or library names for `uses` clauses.
struct Definitions {
  std::map<std::string, mpz_class> constants;
  std::map<std::string, std::string> schedules;
};

/// A file by its name or, if there are `contents`, one that is already in memory.
struct Input {
  std::string name;
  std::shared_ptr<const SourceFile> contents;
};

using Lengths = std::map<std::string, unsigned>;

constexpr std::uint64_t largestStackBytes = 1 << 30;

/// What a user asks for. The settings of `emit` and the options of `lower` extend it, so each of
/// its members reaches them as it is.
struct Request {
  /// A file, or a name of the library.
  std::string scheduleName;
#define ATOMC_OPTION(Type, member, initial, ...) Type member = initial;
#include "request/options.def"
};

/// Fills in each option that is not given and whose default depends on others.
Request withDefaults(Request request);

} // namespace atomc::request
