#include "arithmetic/growth.h"

#include <gtest/gtest.h>

#include <random>

namespace atomc::arithmetic {
namespace {

using Kind = GrowthStep::Kind;

GrowthStep binaryStep(Kind kind, unsigned result, unsigned left, unsigned right) {
  return {.kind = kind, .operands = {{left}, {right}}, .results = {result}};
}

TEST(Growth, ReducesOnlyWhereTheBoundNeedsIt) {
  const std::vector steps{binaryStep(Kind::Sum, 0, 0, 1), binaryStep(Kind::Sum, 1, 0, 1),
                          binaryStep(Kind::Product, 0, 0, 1)};
  EXPECT_EQ(findLazySums(steps, 2, {6}), (std::vector{true, true, false}));
  EXPECT_EQ(findLazySums(steps, 2, {5}), (std::vector{true, false, false}));
  EXPECT_EQ(findLazySums(steps, 2, {2}), (std::vector{false, true, false}));
  EXPECT_EQ(findLazySums(steps, 2, {0}), (std::vector{false, false, false}));
}

TEST(Growth, ReducesASumThatALoopFeedsBack) {
  const std::vector<GrowthStep> steps{binaryStep(Kind::Sum, 0, 0, 1),
                                      {.kind = Kind::Jump, .certain = false, .jump = 0}};
  EXPECT_FALSE(findLazySums(steps, 2, {256})[0]);
}

/// Whether one random walk through the program stays within the headroom.
bool walkFits(const std::vector<GrowthStep> &steps, const std::vector<bool> &lazy,
              const Headroom &headroom, std::mt19937 &random) {
  std::vector<unsigned> sizes(4, 1);
  const auto any = [&](const auto &choices) { return choices[random() % choices.size()]; };
  for (std::size_t at = 0, taken = 0; at < steps.size() && taken < 300; ++taken) {
    const GrowthStep &step = steps[at++];
    if (step.kind == Kind::Jump) {
      at = step.certain || random() % 2 == 0 ? step.jump : at;
      continue;
    }
    const unsigned a = sizes[any(step.operands[0])];
    const unsigned b = sizes[any(step.operands[1])];
    if ((step.kind == Kind::Sum && a + b > headroom.plain) ||
        (step.kind == Kind::Product && a * b > headroom.plain) ||
        (step.kind == Kind::MaskedProduct && a * b > headroom.masked) ||
        (step.kind == Kind::Other && std::max(a, b) > 1))
      return false;
    sizes[any(step.results)] = lazy[at - 1] ? a + b : step.kind == Kind::Move ? std::max(a, b) : 1;
  }
  return true;
}

TEST(Growth, NoRunOfARandomProgramExceedsTheHeadroom) {
  std::mt19937 random(9);
  const auto cells = [&] {
    GrowthStep::Cells some(1 + random() % 2);
    std::ranges::generate(some, [&] { return random() % 4; });
    return some;
  };
  unsigned lazySums = 0;
  unsigned caught = 0;
  for (unsigned trial = 0; trial < 1000; ++trial) {
    std::vector<GrowthStep> steps(10);
    std::vector<bool> allLazy;
    for (GrowthStep &step : steps) {
      step = {.kind = random() % 3 == 0 ? Kind::Sum : static_cast<Kind>(random() % 6),
              .operands = {cells(), cells()},
              .results = cells(),
              .jump = random() % 11};
      step.certain = step.results.size() == 1;
      allLazy.push_back(step.kind == Kind::Sum);
    }
    const unsigned plain = 2 + random() % 30;
    const Headroom headroom{plain, plain / 2};
    const std::vector<bool> lazy = findLazySums(steps, 4, headroom);
    lazySums += std::ranges::count(lazy, true);
    for (unsigned walk = 0; walk < 10; ++walk)
      ASSERT_TRUE(walkFits(steps, lazy, headroom, random)) << trial;
    caught += walkFits(steps, allLazy, headroom, random) ? 0 : 1;
  }
  EXPECT_GT(lazySums, 1000U);
  EXPECT_GT(caught, 100U) << "the walks would not notice a missing reduction";
}

} // namespace
} // namespace atomc::arithmetic
