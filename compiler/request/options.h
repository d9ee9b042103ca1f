#pragma once

#include "request/request.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/JSON.h>

#include <span>

/// The declarations of options.def as a table, from which the command line and the manifest follow.
namespace atomc::request {

enum Commands : unsigned {
  Compile = 1,
  Run = 2,
  Trace = 4,
  Verify = 8,
  Explain = 16,
  Atomize = 32,
  Audit = 64,
  Generators = Compile | Run | Trace,
};

/// How many values an option has. In JSON they are a scalar, an array and an object.
enum class Shape { One, CommaList, Assignments };

enum class Recorded {
  Always,
  OrNull,
  IfGiven,
  WithQueues,
  /// What it led to is among the results. It is read back from its `path` if it has one, and else
  /// by driver/manifest_request.cpp.
  InResults,
  /// It can only refuse, and changes no byte.
  Never,
};

struct Option {
  /// Without dashes.
  llvm::StringRef flag;
  /// What the help calls its value. A switch has none, and a choice lists its names with `|`.
  llvm::StringRef value;
  llvm::StringRef help;
  unsigned commands = Generators;
  Shape shape = Shape::One;
  Recorded recorded = Recorded::Always;
  /// Its place in a manifest. By default that is its flag, with `_` for `-`, within "options".
  std::string path;
  /// The value that gives the behaviour of the releases whose manifests lack it.
  const char *whenMissing = nullptr;
  /// Sets its member, an optional, if that is empty. Options declared earlier have their defaults.
  void (*byDefault)(Request &) = nullptr;

  /// Sets its member from the values as typed, of which there is at least one. Throws Error.
  void (*parse)(const Option &, llvm::ArrayRef<std::string>, Request &) = nullptr;
  llvm::json::Value (*toJson)(const Option &, const Request &) = nullptr;
};

std::span<const Option> allOptions();

/// A manifest's member "options".
llvm::json::Object recordOptions(const Request &request, bool hasQueues);

/// The names of a choice, such as "memory", in the order of its enumerators.
std::vector<std::string> choicesOf(llvm::StringRef flag);

template <class Choice> std::string nameOf(llvm::StringRef flag, Choice choice) {
  return choicesOf(flag).at(static_cast<std::size_t>(choice));
}

// For a command's own options too. `spelled` has its dashes, and each throws Error.

/// The place of `text` among names that `|` separates.
unsigned readChoice(const std::string &spelled, llvm::StringRef text, llvm::StringRef names);
/// Reads NAME=VALUE. The last value of a name counts.
std::map<std::string, std::string> readAssignments(const std::string &spelled,
                                                   llvm::ArrayRef<std::string> texts,
                                                   const std::string &example = "order=256");
unsigned readCoefficientBits(const std::string &text);

} // namespace atomc::request
