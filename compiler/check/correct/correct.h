#pragma once

#include "check/correct/specification.h"

#include <functional>
#include <map>
#include <optional>

namespace atomc::ir {
struct Schedule;
}

namespace atomc::audit::exact {

/// A call that the simulator or this machine has run, and that went wrong.
struct Counterexample {
  std::string function;
  /// In hexadecimal.
  std::map<std::string, std::string> inputs;
  /// What the function does with them, as the rest of a sentence.
  std::string outcome;
  bool ranNatively = false;
};

/// A part of the code that is only tested.
struct Gap {
  /// A function's symbol, or "the driver".
  std::string part;
  std::string reason;
};

struct Correctness {
  /// The parts that keep their contracts, given that those in `gaps` do.
  std::vector<std::string> proved;
  std::vector<Gap> gaps;
  bool provesEveryKernel = false;
  std::optional<Counterexample> counterexample;
  /// The SMT-LIB scripts that the proofs rest on, each with the part that it is about.
  std::vector<std::pair<std::string, std::string>> scripts;
};

struct ProofOptions {
  /// The simulator's executable. Without one, nothing is refuted.
  std::string simulator;
  /// Whether the image is an object file of kernels for this machine, which needs no simulator.
  bool isNative = false;
  double timeoutSeconds = 60;
  /// Is told of each part before it is proved.
  std::function<void(const std::string &)> onPart = [](const std::string &) {};
};

/// Proves a linked image against its specification. `schedule` is that of the specification, and
/// may be null if that names an obstacle.
Correctness proveCorrect(const std::string &path, const Specification &specification,
                         const ir::Schedule *schedule, const ProofOptions &options);

} // namespace atomc::audit::exact
