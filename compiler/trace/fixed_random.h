#pragma once

#include "trace/device.h"

namespace atomc::trace {

struct TTest {
  /// The instructions that all traces have, and those at which the two groups differ.
  std::size_t positions = 0;
  std::size_t differing = 0;
  double largest = 0;
  /// About the |t| that is a difference.
  double threshold = 0;
  /// The largest |t| in each of up to `plotted` equal stretches of the positions.
  static constexpr std::size_t plotted = 1000;
  std::vector<double> peaks;
  /// Each site once.
  std::vector<Leak> leaks;
};

/// Welch's t-test at each instruction of the whole call, between traces of one secret and traces of
/// random secrets, in both models. It keeps only sums.
class FixedRandomTest {
public:
  /// The capture shows where the positions lie.
  FixedRandomTest(const Device &device, const Capture &first, double noise);

  void add(const Capture &capture, bool fixed, Chance &chance);
  /// Each group needs two traces. `alpha` bounds the chance of any false difference.
  TTest result(Model model, double alpha) const;

private:
  /// Of the samples less the first trace's levels, which keeps them small enough for floats.
  struct Sums {
    std::vector<float> plain;
    std::vector<float> squares;
  };

  double noise_;
  Alignment alignment_;
  ByModel<std::vector<std::uint8_t>> reference_;
  ByModel<std::array<Sums, 2>> sums_;
  std::array<double, 2> counts_{};
};

} // namespace atomc::trace
