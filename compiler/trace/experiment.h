#pragma once

#include "eval/operation_run.h"
#include "trace/device.h"

#include <map>
#include <optional>

namespace atomc::trace {

/// What to record, and what to try on it. An input that is not given is drawn from the seed.
struct Experiment {
  unsigned traces = 1;
  std::uint64_t seed = 0;
  /// That of the stored traces, of the comparison of rounds and of the correlation attack.
  Model model = Weight;
  /// The standard deviation of the Gaussian noise on each sample, in bits.
  double noise = 0;
  /// The chance that a test finds any difference where there is none.
  double alpha = 0;
  /// One for all traces.
  std::optional<mpz_class> modulus;
  /// If not given, each trace has its own.
  std::optional<mpz_class> base;
  std::optional<mpz_class> exponent;
  /// One for each further parameter of a wrapper. An element may be left out.
  std::vector<std::optional<mpz_class>> parameters;
  /// Of an operation. A key is that of the recorded traces and of the fixed group.
  std::map<ir::ParameterId, eval::OperationValue> inputs;
  std::optional<unsigned> loopLine;

  struct Attacks {
    bool single = true;
    bool pairs = true;
    bool tTest = true;
    bool correlation = true;
  } attacks;
  /// The traces that the attacks on one trace learn from, and those that they guess. By default
  /// there are as many as a steady result needs, unless the traces are very long.
  std::optional<unsigned> profiled;
  std::optional<unsigned> fresh;
  /// Whether the samples are wanted for a file.
  bool keepsSamples = false;
};

} // namespace atomc::trace
