#include "trace/chance.h"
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

TestResult welch(const Values &first, const Values &second) {
  return trace::welch(Moments::of(first), Moments::of(second));
}

TestResult mannWhitney(const Values &first, const Values &second) {
  MannWhitney ranks;
  ranks.add(first, second);
  return ranks.result();
}

void expectResult(TestResult found, TestResult expected) {
  EXPECT_NEAR(found.statistic, expected.statistic, 1e-9);
  EXPECT_NEAR(found.p / expected.p, 1, 1e-9);
}

TEST(TraceStatistics, NoiseOnMomentsIsLikeNoiseOnSamples) {
  constexpr unsigned trials = 20000;
  constexpr double sigma = 2;
  Chance chance(1, Chance::Use::Noise);
  for (const Values &levels : {Values{3, 9}, Values{0, 0, 5}, counting(4, 12)}) {
    // By way of adding the noise: the means, and the squares.
    std::array<std::array<Values, 2>, 2> seen;
    for (unsigned trial = 0; trial < trials; ++trial) {
      const std::array ways{Moments::of(chance.noisy(levels, sigma)),
                            Moments::of(levels).withNoise(sigma, chance)};
      for (unsigned way = 0; way < 2; ++way) {
        seen[way][0].push_back(static_cast<float>(ways[way].mean));
        seen[way][1].push_back(static_cast<float>(ways[way].squares));
      }
    }
    for (unsigned figure = 0; figure < 2; ++figure) {
      EXPECT_GT(welch(seen[0][figure], seen[1][figure]).p, 1e-4);
      EXPECT_NEAR(Moments::of(seen[0][figure]).squares / Moments::of(seen[1][figure]).squares, 1,
                  0.1);
    }
  }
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

/// Only the addresses below 20 are the driver's.
const std::vector<bool> driver = [] {
  std::vector<bool> marks(10, true);
  marks.resize(64);
  return marks;
}();

using Addresses = std::vector<std::uint32_t>;

std::string functionOf(const Site &site) {
  return site.address < 20 ? "early" : "late";
}

/// Rounds of 100 samples, in which the ones are higher by 20 at position 10, and by 3 at 60.
Comparison comparePlantedDifferences(std::size_t copies = 1, std::size_t batchSamples = 1 << 20) {
  Trace trace;
  Addresses addresses;
  for (int i = 0; i < 20; ++i) {
    const std::size_t begin = trace.samples.size();
    trace.samples.resize(begin + 100, static_cast<float>(i % 10));
    trace.samples[begin + 10] += i < 10 ? 0 : 20;
    trace.samples[begin + 60] += i < 10 ? 0 : 3;
    trace.rounds.push_back({{begin, begin + 100}, {i, i / 10}});
    addresses.resize(begin + 50, 2);
    addresses.resize(begin + 100, 40);
  }
  Comparer comparer(driver, batchSamples);
  for (std::size_t copy = 0; copy < copies; ++copy)
    comparer.add(trace, addresses);
  return comparer.finish(0.05, functionOf);
}

TEST(TraceComparison, BatchesAddUp) {
  const Comparison whole = comparePlantedDifferences(8);
  const Comparison batched = comparePlantedDifferences(8, 2000);
  for (const std::size_t position : {0, 10, 60}) {
    EXPECT_NEAR(batched.points[position].welch.statistic, whole.points[position].welch.statistic,
                1e-9);
    EXPECT_NEAR(batched.points[position].mannWhitney.statistic,
                whole.points[position].mannWhitney.statistic, 0.4);
  }
  EXPECT_GT(batched.points[60].mannWhitney.statistic, 5);
}

TEST(TraceComparison, CorrectsForTheNumberOfPositions) {
  const Comparison comparison = comparePlantedDifferences();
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
    Comparer comparer(driver);
    for (const auto &rounds : traces) {
      Trace trace{Values(10)};
      for (const auto &[bit, length] : rounds)
        trace.rounds.push_back({{0, length}, {0, bit}});
      comparer.add(trace, Addresses(10, 2));
    }
    return comparer.finish(0.05, functionOf).lengths;
  };
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 5}}}), Lengths::Same);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}}), Lengths::TellBit);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}, {{1, 5}, {0, 6}}}), Lengths::ByRoundNumber);
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}}, {{1, 5}, {0, 7}}}), Lengths::Varying);
  // With one exponent, the number of a round cannot be told from its bit.
  EXPECT_EQ(lengthsOf({{{0, 5}, {1, 6}, {0, 6}}, {{0, 5}, {1, 6}, {0, 6}}}), Lengths::Varying);
}

TEST(TraceAlignment, MatchesWhatFollowsALoopOfVaryingLength) {
  constexpr std::uint32_t shift = 10, next = 12, call = 14, sqr = 90, mul = 70;
  const Addresses first{shift, shift, next, sqr, sqr, call, sqr, sqr};
  const Addresses second{shift, next, sqr, sqr, 16, mul, mul, mul, call, sqr, sqr};
  const Stretch all[] = {{0, first.size()}, {0, second.size()}};
  Alignment alignment(driver);
  alignment.learn(first, {&all[0], 1});
  Values row(first.size(), -1);
  place(alignment.match(second, {&all[1], 1}), counting(0, second.size()), row);
  EXPECT_EQ(row, (Values{0, -1, 1, 2, 3, 8, 9, 10}));
  EXPECT_EQ(std::ranges::count(alignment.shared(), false), 1);
  EXPECT_EQ(alignment.sites().back(), (Site{sqr, call}));
}

TEST(TraceNoise, IsNormal) {
  Values samples(200'000);
  Chance(1, Chance::Use::Noise).addNoise(samples, 3);
  const Moments moments = Moments::of(samples);
  EXPECT_NEAR(moments.mean, 0, 0.03);
  EXPECT_NEAR(moments.squares / moments.count, 9, 0.15);
  EXPECT_NEAR(std::ranges::count_if(samples, [](float x) { return x > 6; }) / moments.count,
              0.02275, 0.002);
}

} // namespace
} // namespace atomc::trace
