#pragma once

#include <gmpxx.h>

#include <cstdint>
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
    Rounds
  };

  Chance(std::uint64_t seed, Use use);

  mpz_class bits(unsigned count);
  std::uint64_t word() { return engine_(); }

  /// The levels, each with Gaussian noise of that standard deviation.
  template <class Level> std::vector<float> noisy(const std::vector<Level> &levels, double sigma) {
    std::vector<float> samples(levels.begin(), levels.end());
    addNoise(samples, sigma);
    return samples;
  }
  void addNoise(std::span<float> samples, double sigma);

private:
  std::mt19937_64 engine_;
};

} // namespace atomc::trace
