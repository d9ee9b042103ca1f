#pragma once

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

/// Welch's t-test, for groups of at least two. If neither group varies, t is 0 or infinite.
TestResult welch(std::span<const float> first, std::span<const float> second);

/// The Mann-Whitney test by its normal approximation, corrected for ties and for continuity. The
/// statistic is z. Both groups are sorted and not empty.
TestResult mannWhitney(std::span<const float> first, std::span<const float> second);

} // namespace atomc::trace
