#include "trace/comparison.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace atomc::trace {
namespace {

using Values = std::vector<float>;

Values counting(float from, std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), from);
  return values;
}

void expectResult(TestResult found, TestResult expected) {
  EXPECT_NEAR(found.statistic, expected.statistic, 1e-9);
  EXPECT_NEAR(found.p / expected.p, 1, 1e-9);
}

/// The expected values are SciPy's: ttest_ind with unequal variances, and the asymptotic
/// mannwhitneyu.
TEST(TraceStatistics, MatchKnownValues) {
  struct Case {
    Values first, second;
    TestResult t, z;
  };
  const Case cases[] = {
      {{1, 2, 3, 4, 5},
       {3, 5, 7, 9, 11, 13},
       {2.970442628930023, 0.020890722943256886},
       {2.1092123549822546, 0.034926255949542}},
      {{0, 1},
       {5, 9},
       {3.1529631254723287, 0.17289630844487794},
       {1.1618950038622253, 0.2452781168067728}},
      {{1, 1, 2, 2, 2, 3, 5},
       {2, 3, 3, 4, 5, 5},
       {1.9214148284356494, 0.08099549988450518},
       {1.760858062994409, 0.07826242947714618}},
      {counting(0, 200),
       counting(150, 250),
       {28.514085946162343, 9.837232661276503e-103},
       {17.324971770191986, 3.048449897319987e-67}},
      {{1, 2, 3, 4}, {1, 2, 3, 4.25}, {0.06589031801928921, 0.9496170865073548}, {0, 1}}};
  for (const auto &[first, second, t, z] : cases) {
    expectResult(welch(first, second), t);
    expectResult(welch(second, first), {-t.statistic, t.p});
    expectResult(mannWhitney(first, second), z);
    expectResult(mannWhitney(second, first), {-z.statistic, z.p});
  }
}

TEST(TraceStatistics, TakeGroupsThatDoNotVary) {
  const Values threes(5, 3), fours(9, 4);
  expectResult(welch(threes, threes), {0, 1});
  expectResult(mannWhitney(threes, threes), {0, 1});
  EXPECT_EQ(welch(fours, threes).statistic, -INFINITY);
  EXPECT_EQ(welch(fours, threes).p, 0);
}

/// Rounds of 100 samples, in which the ones are higher by 20 at position 10, and by 3 at 60.
Recording plantedDifferences() {
  Trace trace;
  for (int i = 0; i < 20; ++i) {
    const std::size_t begin = trace.samples.size();
    trace.samples.resize(begin + 100, static_cast<float>(i % 10));
    trace.samples[begin + 10] += i < 10 ? 0 : 20;
    trace.samples[begin + 60] += i < 10 ? 0 : 3;
    trace.rounds.push_back({{begin, begin + 100}, {i, i / 10}});
  }
  return {.traces = {trace}, .alignment = align({{{2, 50, "early"}, {4, 50, "late"}}})};
}

TEST(TraceComparison, CorrectsForTheNumberOfPositions) {
  const Comparison comparison = compare(plantedDifferences(), 0.05);
  ASSERT_EQ(comparison.findings.size(), 2U);
  EXPECT_EQ(comparison.lengths, Lengths::Same);
  const Finding &early = comparison.findings[0], &late = comparison.findings[1];
  EXPECT_EQ(std::tuple(early.byWelch, early.byMannWhitney, early.peak), std::tuple(1U, 1U, 10U));
  // Tested alone, this one would count.
  EXPECT_LT(comparison.points[60].welch.p, 0.05);
  EXPECT_EQ(std::tuple(late.byWelch, late.byMannWhitney, late.peak), std::tuple(0U, 0U, 60U));
}

TEST(TraceComparison, TellsWhatLengthsDependOn) {
  const auto lengthsOf = [](const std::vector<std::vector<std::pair<int, std::size_t>>> &traces) {
    Recording recording{.alignment = align({{{2, 1, driverName}}})};
    for (const auto &rounds : traces) {
      Trace &trace = recording.traces.emplace_back(Trace{.samples = Values(10)});
      for (const auto &[bit, length] : rounds)
        trace.rounds.push_back({{0, length}, {0, bit}});
    }
    return compare(recording, 0.05).lengths;
  };
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 5}}}), Lengths::Same);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}}), Lengths::TellBit);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}, {{1, 5}, {0, 6}}}), Lengths::ByRoundNumber);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}, {{1, 5}, {0, 7}}}), Lengths::Varying);
  // With one exponent, the number of a round cannot be told from its bit.
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}, {0, 6}}, {{0, 5}, {1, 6}, {0, 6}}}), Lengths::Varying);
}

TEST(TraceAlignment, MatchesWhatFollowsALoopOfVaryingLength) {
  const Piece shift{10, 1, driverName}, next{12, 1, driverName}, sqr{90, 3, "sqr"};
  const Alignment alignment =
      align({{shift, shift, next, sqr, sqr}, {shift, next, sqr, {70, 9, "mul"}, sqr}});
  EXPECT_EQ(alignment.offsets[0], (std::vector<std::uint32_t>{0, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(alignment.offsets[1], (std::vector<std::uint32_t>{0, 1, 2, 3, 4, 14, 15, 16}));
  ASSERT_EQ(alignment.parts.size(), 3U);
  EXPECT_EQ(alignment.parts[0].stretch.size(), 2U);
}

} // namespace
} // namespace atomc::trace
