#include "trace/chance.h"

#include <cmath>
#include <numbers>
#include <utility>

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

double Chance::uniform() {
  return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52;
}

/// Marsaglia's polar method, which gives two at a time.
double Chance::normal() {
  if (spareNormal_)
    return *std::exchange(spareNormal_, std::nullopt);
  for (;;) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    if (const double square = x * x + y * y; square < 1) {
      const double scale = std::sqrt(-2 * std::log(square) / square);
      spareNormal_ = y * scale;
      return x * scale;
    }
  }
}

/// Twice a value of the gamma distribution, by Marsaglia and Tsang's method.
double Chance::chiSquared(double freedom) {
  if (freedom < 2)
    return freedom * std::pow(normal(), 2);
  const double d = freedom / 2 - 1.0 / 3;
  for (;;) {
    const double x = normal();
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    const double u = uniform();
    if (v > 0 &&
        (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v))))
      return 2 * d * v;
  }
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
