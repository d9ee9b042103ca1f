#pragma once

#include "trace/alignment.h"
#include "trace/labels.h"
#include "trace/statistics.h"

#include <array>
#include <functional>
#include <string>

namespace atomc::trace {

struct Round {
  Stretch stretch;
  Label label;
};

/// One call as it is measured, with one noisy sample for each instruction.
struct Trace {
  std::vector<float> samples;
  std::vector<Round> rounds;

  std::span<const float> samplesOf(Stretch stretch) const {
    return std::span(samples).subspan(stretch.begin, stretch.size());
  }
};

/// The positions of one call, or those between two calls.
struct Part {
  std::string function;
  Stretch stretch;
};

/// The rounds of one label.
struct Group {
  std::size_t rounds = 0;
  std::size_t shortest = 0;
  std::size_t longest = 0;
};

/// One position in a round, across all rounds.
struct Point {
  std::array<double, 2> means{};
  TestResult welch;
  TestResult mannWhitney;
};

/// The positions that lie in one function.
struct Finding {
  std::string function;
  std::size_t samples = 0;
  /// How many of them differ, by each test.
  std::size_t byWelch = 0;
  std::size_t byMannWhitney = 0;
  /// The one with the largest |t|.
  std::size_t peak = 0;
};

/// What the lengths of the rounds that read a bit depend on.
enum class Lengths {
  Same,
  /// The n-th round is equally long in all traces, although it reads different bits in some.
  ByRoundNumber,
  Varying,
  /// The ranges of the two groups do not overlap.
  TellBit,
};

/// The rounds of zero bits against those of one bits.
struct Comparison {
  std::array<Group, 2> groups;
  Lengths lengths = Lengths::Same;
  /// They cover the positions that every round has, in order.
  std::vector<Part> parts;
  /// One for each of those positions; none unless both groups have two rounds.
  std::vector<Point> points;
  /// A position differs if its p is below this: alpha over the number of positions (Bonferroni).
  double threshold = 0;
  /// In the order in which a round first reaches them.
  std::vector<Finding> findings;
};

/// Takes traces one by one, and holds only a batch of rounds.
class Comparer {
public:
  /// `driver` is as Alignment takes it.
  explicit Comparer(const std::vector<bool> &driver, std::size_t batchSamples = 1 << 24)
      : alignment_(driver), batchSamples_(batchSamples) {}

  void add(const Trace &trace, Alignment::Addresses addresses);
  /// `alpha` bounds the chance that a test finds any difference where there is none. `functionOf`
  /// names the function that starts at a site.
  Comparison finish(double alpha, const std::function<std::string(const Site &)> &functionOf);

private:
  struct Sums {
    std::array<Moments, 2> moments;
    MannWhitney ranks;
  };

  void noteLength(std::size_t number, const Round &round);
  void closeBatch();

  Alignment alignment_;
  std::size_t batchSamples_;
  std::array<Group, 2> groups_;
  std::array<std::vector<std::vector<float>>, 2> batch_;
  std::vector<Sums> sums_;
  /// The first round of each number, and whether others of that number have differed from it.
  std::vector<Round> firstSeen_;
  bool lengthsDiffer_ = false;
  bool bitsDiffer_ = false;
};

} // namespace atomc::trace
