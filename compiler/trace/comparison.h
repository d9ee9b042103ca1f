#pragma once

#include "trace/recording.h"
#include "trace/statistics.h"

#include <array>

namespace atomc::trace {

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
  /// One for each position of the alignment; none unless both groups have two rounds.
  std::vector<Point> points;
  /// A position differs if its p is below this: alpha over the number of positions (Bonferroni).
  double threshold = 0;
  /// In the order in which a round first reaches them.
  std::vector<Finding> findings;
};

/// `alpha` bounds the chance that a test finds any difference where there is none.
Comparison compare(const Recording &recording, double alpha);

} // namespace atomc::trace
