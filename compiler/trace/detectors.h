#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

/// Learning, from traces of known secrets, which samples tell what.
///
/// The profile has no noise in it, as if each input had been measured many times and averaged. So
/// a few traces find what a laboratory needs very many for. The noise enters each detector's
/// weights by calculation, and is there in full in the traces that are attacked.
namespace atomc::trace {

/// A small number for each row, followed by zeros up to a multiple of `seriesBlock`.
using Series = std::vector<std::int16_t>;
constexpr std::size_t seriesBlock = 32;
std::size_t paddedLength(std::size_t rows);
std::int64_t dot(const std::int16_t *left, const std::int16_t *right, std::size_t padded);
/// Each value less the mean of those whose round has the same number, times the scale.
Series surpriseOf(const Series &values, const std::vector<unsigned> &numbers, double scale);

/// Something secret that samples may follow.
struct Hypothesis {
  Series values;
  /// The same less what the round's number explains, at any scale. It is empty if that is nothing.
  Series surprise;
  /// Whether it is 0 or 1, and the rows of each kind are to be searched for pairs.
  bool partitions = false;
  /// If not 0, its values are so many classes, and a sample may have any mean in each.
  unsigned classes = 0;
  /// With classes, in rounds: the number of each row's round.
  std::vector<unsigned> numbers;
};

/// Positions that always have the same level. Their average has less noise than each.
struct Probe {
  std::vector<std::uint32_t> positions;
  float mean = 0;
  float deviation = 0;
};

/// A probe in the row at hand, or in the row before.
struct Operand {
  unsigned probe = 0;
  bool earlier = false;

  auto operator<=>(const Operand &) const = default;
};

struct Term {
  /// The last two are products too: those of the difference, or of the sum, with itself.
  enum class Form { Single, Product, Difference, Sum };

  Form form = Form::Single;
  Operand first;
  Operand second;
  float weight = 0;
  /// The variance that the hypothesis explains in it, over the rest, noise included.
  float signalToNoise = 0;
  /// An attack uses terms that chance may have brought. A finding needs one that it hardly can.
  bool certain = false;
};

/// Estimates a hypothesis from a weighted sum of terms.
struct Detector {
  std::size_t hypothesis = 0;
  std::vector<Term> terms;
  double offset = 0;
  double slope = 1;
  /// The variance of the estimate's error.
  double error = 0;
  /// Those of the hypothesis itself.
  double mean = 0;
  double variance = 0;
  /// A template for a hypothesis of classes: it has one term, and this is its mean in each class.
  std::vector<float> means;

  /// The log-likelihood of the value, over that of an unknown value.
  double evidence(double estimate, int value) const;
  /// Whether it needs the row before.
  bool looksBack() const;
};

struct Detectors {
  std::vector<Probe> probes;
  std::vector<Detector> list;
  double noise = 0;

  /// One for each detector, from noisy rows.
  std::vector<double> estimate(std::span<const float> row, std::span<const float> earlier) const;
};

/// A profile's columns that vary, each once, ready for statistics.
struct Columns {
  std::size_t rows = 0;
  std::vector<Probe> probes;
  /// Column after column.
  std::vector<std::uint8_t> levels;

  const std::uint8_t *column(std::size_t probe) const { return &levels[probe * rows]; }
};

/// Two operands whose product may follow a hypothesis.
using Pair = std::pair<Operand, Operand>;

struct Spread {
  double mean = 0;
  double variance = 0;

  Spread(const Series &series, std::size_t rows) {
    const auto count = static_cast<double>(rows);
    mean = std::accumulate(series.begin(), series.end(), 0.0) / count;
    variance =
        static_cast<double>(dot(series.data(), series.data(), series.size())) / count - mean * mean;
  }

  /// The covariance with another series.
  double with(const Series &own, const Series &other, double otherMean, std::size_t rows) const {
    return static_cast<double>(dot(own.data(), other.data(), own.size())) /
               static_cast<double>(rows) -
           mean * otherMean;
  }
};

/// Each probe alone as a term.
Detectors learnSingles(const Columns &columns, const std::vector<Hypothesis> &hypotheses,
                       double noise);
Detectors learnPairs(const Columns &columns, const std::vector<Pair> &pairs,
                     const std::vector<Hypothesis> &hypotheses, double noise);
/// For each probe, the largest share of its variance that any hypothesis explains.
std::vector<double> meritsOf(const Columns &columns, const std::vector<Hypothesis> &hypotheses);

} // namespace atomc::trace
