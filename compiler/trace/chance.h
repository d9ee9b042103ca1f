#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

namespace atomc::trace {

/// Random numbers that are the same with every standard library.
class Chance {
public:
  /// Each use has a stream of its own, so that leaving one out changes no other.
  enum class Use {
    Setup,
    Inputs,
    FixedInputs,
    FreshInputs,
    Noise,
    Attacks,
    TTest,
    Correlation,
    Rounds,
    Groups,
    KeyFlow
  };

  Chance(std::uint64_t seed, Use use);

  mpz_class bits(unsigned count);
  std::uint64_t word() { return engine_(); }
  /// Of the standard normal distribution, and the sum of so many squares of such.
  double normal();
  double chiSquared(double freedom);

  /// The levels, each with Gaussian noise of that standard deviation.
  template <class Level> std::vector<float> noisy(const std::vector<Level> &levels, double sigma) {
    std::vector<float> samples(levels.begin(), levels.end());
    addNoise(samples, sigma);
    return samples;
  }
  void addNoise(std::span<float> samples, double sigma);

private:
  /// Between 0 and 1, and neither.
  double uniform();

  std::mt19937_64 engine_;
  std::optional<double> spareNormal_;
};

} // namespace atomc::trace
