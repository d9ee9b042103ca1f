#include "automaton/fit.h"

#include <cmath>

// Untrusted: a poor fit costs a proof, and never makes one.

namespace atomc::automaton {
namespace {

/// The quantities are whole numbers, so an axis this short is only rounding error.
constexpr double negligibleNorm = 1e-6;
/// A slope beyond this comes from an integer that runs away, and fits nothing.
constexpr double maxCoefficient = 1e6;
/// A larger denominator splits the control states, so it must cut the error to this share.
constexpr double worthwhileError = 0.7;

double dot(const Column &a, const Column &b) {
  return (a * b).sum();
}

Column centred(const Column &column) {
  return column - column.sum() / static_cast<double>(column.size());
}

/// Least-squares slopes, by Gram-Schmidt.
std::valarray<double> slopes(const Column &column,
                             const std::vector<std::pair<unsigned, Column>> &quantities) {
  struct Axis {
    Column values;
    /// The axis as a combination of the quantities.
    std::valarray<double> weights;
  };
  std::vector<Axis> axes;
  std::valarray<double> result(0.0, quantities.size());
  for (std::size_t at = 0; at < quantities.size(); ++at) {
    Axis axis{centred(quantities[at].second), std::valarray<double>(0.0, quantities.size())};
    axis.weights[at] = 1;
    for (const Axis &earlier : axes) {
      const double share = dot(axis.values, earlier.values) / dot(earlier.values, earlier.values);
      axis.values -= share * earlier.values;
      axis.weights -= share * earlier.weights;
    }
    const double norm = dot(axis.values, axis.values);
    if (norm < negligibleNorm)
      continue;
    result += dot(column, axis.values) / norm * axis.weights;
    axes.push_back(std::move(axis));
  }
  return result;
}

} // namespace

double Fit::error() const {
  return (residual.max() - residual.min()) /
         static_cast<double>(static_cast<std::int64_t>(ratio.denominator));
}

Fit fitRatio(const Column &column, const std::vector<std::pair<unsigned, Column>> &quantities,
             const std::set<long> &denominators) {
  const std::valarray<double> slope = slopes(column, quantities);
  Fit best{{}, column};
  for (const long denominator : denominators) {
    Fit fit{{{}, Whole(denominator)}, column * static_cast<double>(denominator)};
    for (std::size_t at = 0; at < quantities.size(); ++at) {
      const double coefficient = std::round(slope[at] * static_cast<double>(denominator));
      if (!(std::abs(coefficient) < maxCoefficient))
        continue;
      fit.ratio.numerator = fit.ratio.numerator.plus(Whole(std::llround(coefficient)),
                                                     Affine::variable(quantities[at].first));
      fit.residual -= coefficient * quantities[at].second;
    }
    if (fit.error() < worthwhileError * best.error())
      best = std::move(fit);
  }
  return best;
}

} // namespace atomc::automaton
