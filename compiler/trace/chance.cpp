#include "trace/chance.h"

#include <cmath>
#include <numbers>

namespace atomc::trace {
namespace {

/// 65536 equally likely values of the normal distribution, which reach 4.3 deviations. Looking one
/// up takes a small part of the time that simulating an instruction does.
std::vector<float> normalQuantiles() {
  constexpr unsigned count = 1U << 16;
  std::vector<float> quantiles(count);
  double x = 0;
  for (unsigned i = count / 2; i < count; ++i) {
    // Newton's method, from the quantile before.
    for (unsigned step = 0; step < 5; ++step)
      x -= (std::erfc(-x / std::numbers::sqrt2) / 2 - (i + 0.5) / count) *
           std::sqrt(2 * std::numbers::pi) * std::exp(x * x / 2);
    quantiles[i] = static_cast<float>(x);
    quantiles[count - 1 - i] = -quantiles[i];
  }
  return quantiles;
}

} // namespace

Chance::Chance(std::uint64_t seed, Use use) {
  std::seed_seq sequence{seed, seed >> 32, static_cast<std::uint64_t>(use)};
  engine_.seed(sequence);
}

mpz_class Chance::bits(unsigned count) {
  mpz_class number;
  for (unsigned i = 0; i < count; ++i)
    if (engine_() >> 63)
      mpz_setbit(number.get_mpz_t(), i);
  return number;
}

void Chance::addNoise(std::span<float> samples, double sigma) {
  static const std::vector<float> table = normalQuantiles();
  const float *quantiles = table.data();
  const auto scale = static_cast<float>(sigma);
  float *sample = samples.data();
  std::uint64_t pool = 0;
  for (std::size_t i = 0, count = samples.size(); i < count; ++i) {
    pool = i % 4 == 0 ? engine_() : pool >> 16;
    sample[i] += scale * quantiles[pool & 0xffff];
  }
}

} // namespace atomc::trace
