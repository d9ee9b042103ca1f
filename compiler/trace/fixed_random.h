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
  /// The same of what was set apart as inevitable, and the positions at which that differs, by
  /// lockstep::Inevitable. The figures above are of what remains of each sample.
  std::vector<Leak> inevitableLeaks;
  std::array<std::size_t, 2> inevitable{};
};

/// As Leak::subject, by lockstep::Inevitable.
inline constexpr std::array inevitableNames{"the loading of the key", "the result"};

/// Welch's t-test at each instruction of the whole call, between traces of one secret and traces of
/// random secrets, in both models. It keeps only the sums of the levels, and adds the noise to
/// those.
class FixedRandomTest {
public:
  using Apart = decltype(lockstep::InevitableWrites::positions);

  /// The capture shows where the positions lie. `apart` must outlive this.
  FixedRandomTest(const Device &device, const Capture &first, const Apart &apart);

  void add(const Capture &capture, bool fixed);
  /// For so many more traces that take the path of the first, as lockstep::Batch::sums.
  ByModel<std::vector<lockstep::LevelSum>> &sumsToAddTo(bool fixed, std::size_t traces);
  /// Each group needs two traces. `alpha` bounds the chance of any false difference.
  TTest result(Model model, double noise, double alpha, Chance &chance) const;

private:
  Alignment alignment_;
  const Apart &apart_;
  /// By group.
  std::array<ByModel<std::vector<lockstep::LevelSum>>, 2> sums_;
  std::array<double, 2> counts_{};
};

} // namespace atomc::trace
