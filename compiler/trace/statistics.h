#pragma once

#include "trace/chance.h"

#include <span>

/// Simulated power traces, and what they show of the exponent.
namespace atomc::trace {

struct TestResult {
  /// Positive if the second group lies higher.
  double statistic = 0;
  /// Two-sided.
  double p = 1;
};

double meanOf(std::span<const float> values);

/// All that Welch's test needs of a group.
struct Moments {
  double count = 0;
  double mean = 0;
  /// The sum of the squared distances from the mean.
  double squares = 0;

  static Moments of(std::span<const float> values);
  /// Takes in another part of the group.
  void merge(const Moments &other);
  /// Distributed exactly as if each of at least two values had got Gaussian noise of its own.
  Moments withNoise(double sigma, Chance &chance) const;
};

/// Welch's t, for groups of at least two. If neither group varies, it is 0 or infinite.
double welchT(const Moments &first, const Moments &second);
TestResult welch(const Moments &first, const Moments &second);

/// The Mann-Whitney test by its normal approximation, corrected for ties and for continuity. Values
/// are ranked within their batch, and the batches' sums are added as in van Elteren's test.
class MannWhitney {
public:
  /// Both groups are sorted.
  void add(std::span<const float> first, std::span<const float> second);
  /// The statistic is z.
  TestResult result() const;

private:
  /// How far U lies above its mean, and its variance.
  double excess_ = 0;
  double variance_ = 0;
};

} // namespace atomc::trace
