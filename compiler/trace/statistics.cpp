#include "trace/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace atomc::trace {
namespace {

/// The square of the standard error of the mean.
double squaredError(const Moments &group) {
  return group.squares / (group.count - 1) / group.count;
}

/// The regularised incomplete beta function I_x(a, b), by its continued fraction and Lentz's
/// method.
double incompleteBeta(double a, double b, double x) {
  // The fraction converges quickly only on this side.
  if (x > (a + 1) / (a + b + 2))
    return 1 - incompleteBeta(b, a, 1 - x);
  constexpr double tiny = 1e-300;
  constexpr unsigned mostTerms = 2000;
  const auto awayFromZero = [](double value) { return std::abs(value) < tiny ? tiny : value; };
  double fraction = 1;
  double c = 1;
  double d = 0;
  for (unsigned term = 1; term <= mostTerms; ++term) {
    const double m = std::floor(term / 2.0);
    const double numerator =
        (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + term - 1) * (a + term));
    d = 1 / awayFromZero(1 + numerator * d);
    c = awayFromZero(1 + numerator / c);
    fraction *= c * d;
    if (std::abs(c * d - 1) < 1e-14)
      break;
  }
  const double logBeta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  return std::exp(a * std::log(x) + b * std::log1p(-x) - logBeta) / (a * fraction);
}

} // namespace

double meanOf(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Moments Moments::of(std::span<const float> values) {
  Moments moments{static_cast<double>(values.size()), values.empty() ? 0 : meanOf(values)};
  for (const float value : values)
    moments.squares += (value - moments.mean) * (value - moments.mean);
  return moments;
}

void Moments::merge(const Moments &other) {
  if (other.count == 0)
    return;
  const double step = other.mean - mean;
  const double share = other.count / (count + other.count);
  squares += other.squares + step * step * count * share;
  mean += step * share;
  count += other.count;
}

/// Independent Gaussian noise looks the same in every orthonormal basis. Take one whose first
/// vector gives the mean, and whose second points along the values' distances from it.
Moments Moments::withNoise(double sigma, Chance &chance) const {
  const double shift = sigma * chance.normal() / std::sqrt(count);
  const double length = std::sqrt(squares) + sigma * chance.normal();
  return {count, mean + shift, length * length + sigma * sigma * chance.chiSquared(count - 2)};
}

double welchT(const Moments &first, const Moments &second) {
  if (first.mean == second.mean)
    return 0;
  const double error = std::sqrt(squaredError(first) + squaredError(second));
  return error > 0
             ? (second.mean - first.mean) / error
             : std::copysign(std::numeric_limits<double>::infinity(), second.mean - first.mean);
}

TestResult welch(const Moments &first, const Moments &second) {
  const double t = welchT(first, second);
  if (t == 0 || std::isinf(t))
    return {t, t == 0 ? 1.0 : 0.0};
  const double u = squaredError(first);
  const double v = squaredError(second);
  const double freedom =
      (u + v) * (u + v) / (u * u / (first.count - 1) + v * v / (second.count - 1));
  return {t, incompleteBeta(freedom / 2, 0.5, freedom / (freedom + t * t))};
}

void MannWhitney::add(std::span<const float> first, std::span<const float> second) {
  if (first.empty() || second.empty())
    return;
  // u counts the pairs in which the second group is higher, and half of those that tie.
  double u = 0;
  double ties = 0;
  for (std::size_t i = 0, j = 0; i < first.size() || j < second.size();) {
    const bool fromFirst = j == second.size() || (i < first.size() && first[i] < second[j]);
    const float value = fromFirst ? first[i] : second[j];
    const auto take = [&](std::span<const float> group, std::size_t &next) {
      const std::size_t start = next;
      while (next < group.size() && group[next] == value)
        ++next;
      return static_cast<double>(next - start);
    };
    const double inFirst = take(first, i);
    const double inSecond = take(second, j);
    u += inSecond * (static_cast<double>(i) - inFirst / 2);
    const double tied = inFirst + inSecond;
    ties += (tied * tied - 1) * tied;
  }
  const double pairs = static_cast<double>(first.size()) * static_cast<double>(second.size());
  const auto all = static_cast<double>(first.size() + second.size());
  excess_ += u - pairs / 2;
  variance_ += pairs / 12 * (all + 1 - ties / (all * (all - 1)));
}

TestResult MannWhitney::result() const {
  const double distance = std::abs(excess_) - 0.5;
  if (distance <= 0)
    return {};
  const double z = distance / std::sqrt(variance_);
  return {std::copysign(z, excess_), std::erfc(z / std::numbers::sqrt2)};
}

} // namespace atomc::trace
