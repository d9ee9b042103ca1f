#pragma once

#include "emit/package.h"
#include "run/simulator/protocol.h"
#include "trace/recording.h"

namespace atomc::trace {

/// What to record. An input that is not given is drawn from the seed.
struct Experiment {
  unsigned traces = 1;
  std::uint64_t seed = 0;
  simulator::LeakageModel model = simulator::LeakageModel::HammingWeight;
  /// The standard deviation of the Gaussian noise on each sample, in bits.
  double noise = 0;
  /// One for all traces.
  std::optional<mpz_class> modulus;
  /// If not given, each trace has its own.
  std::optional<mpz_class> base;
  std::optional<mpz_class> exponent;
  std::optional<unsigned> loopLine;
};

/// All the traces together have at most this many samples, which are held in memory.
constexpr std::size_t mostSamples = std::size_t{1} << 27;

/// Compiles the schedule for a microcontroller, with a mark at each end of every round, and runs it
/// in the simulator once for each trace. Throws Error.
Recording record(const ir::Schedule &schedule, emit::Settings settings,
                 const Experiment &experiment);

} // namespace atomc::trace
