#include "trace/decoding.h"
#include "trace/profile.h"

#include <gtest/gtest.h>

#include <bit>
#include <functional>

namespace atomc::trace {
namespace {

constexpr std::size_t positions = 64;

/// Puts a leak of the bit among levels that are the weights of random words.
using Plant = std::function<void(Row &, bool bit, Chance &)>;

std::uint8_t randomLevel(Chance &chance) {
  return std::popcount(static_cast<std::uint32_t>(chance.word()));
}

/// The share of fresh bits that the detectors of single samples, and of pairs, get right.
std::array<double, 2> attack(const Plant &plant, std::size_t capacity = 1 << 20) {
  constexpr std::size_t profiled = 400, fresh = 400;
  constexpr double noise = 1;
  Chance chance(1, Chance::Use::Inputs);
  const auto draw = [&](bool bit) {
    Row row(positions);
    for (std::uint8_t &level : row)
      level = randomLevel(chance);
    plant(row, bit, chance);
    return row;
  };
  Profile profile(positions, capacity);
  std::vector<Hypothesis> hypotheses{{.partitions = true}};
  for (std::size_t row = 0; row < profiled; ++row) {
    hypotheses[0].values.resize(paddedLength(row + 1));
    hypotheses[0].values[row] = static_cast<std::int16_t>(chance.word() & 1);
    profile.add(draw(hypotheses[0].values[row] != 0));
    if (profile.full())
      profile.narrow(hypotheses, std::vector(row + 1, true));
  }
  const auto [singles, pairs] = profile.learn(hypotheses, std::vector(profiled, true), noise);
  std::array<double, 2> shares{};
  for (std::size_t i = 0; i < fresh; ++i) {
    const bool bit = i % 2 != 0;
    const std::vector<float> row = chance.noisy(draw(bit), noise);
    const std::vector<float> earlier = chance.noisy(draw(false), noise);
    for (const unsigned kind : {0, 1}) {
      const std::vector<double> estimates = (kind ? pairs : singles).estimate(row, earlier);
      shares[kind] += (!estimates.empty() && estimates[0] > 0.5) == bit ? 1.0 / fresh : 0;
    }
  }
  return shares;
}

void plantMask(Row &row, bool bit, Chance & /*chance*/) {
  row[50] = bit ? 32 : 0;
}

void plantSecondUse(Row &row, bool bit, Chance & /*chance*/) {
  if (bit)
    std::copy_n(&row[0], 8, &row[40]);
}

TEST(TraceDetectors, FindNothingWhereNothingLeaks) {
  for (const double share : attack([](Row &, bool, Chance &) {}))
    EXPECT_NEAR(share, 0.5, 0.06);
}

TEST(TraceDetectors, ReadAMask) {
  EXPECT_GT(attack(plantMask)[0], 0.999);
}

TEST(TraceDetectors, NeedPairsForTheSharesOfABit) {
  const auto [single, pairs] = attack([](Row &row, bool bit, Chance &chance) {
    const bool share = (chance.word() & 1) != 0;
    row[3] = share ? 32 : 0;
    row[60] = share != bit ? 32 : 0;
  });
  EXPECT_NEAR(single, 0.5, 0.06);
  EXPECT_GT(pairs, 0.999);
}

TEST(TraceDetectors, NeedPairsForTwoUsesOfAnOperand) {
  const auto [single, pairs] = attack(plantSecondUse);
  EXPECT_NEAR(single, 0.5, 0.06);
  EXPECT_GT(pairs, 0.9);
}

/// As when one instruction loads two limbs, which were loaded one by one before.
TEST(TraceDetectors, FindPairsThatAreOnlyAlike) {
  const auto [single, pairs] = attack([](Row &row, bool bit, Chance &chance) {
    for (unsigned i = 0; i < 16; ++i)
      row[40 + i] = (bit ? row[i] : randomLevel(chance)) + randomLevel(chance);
  });
  EXPECT_NEAR(single, 0.5, 0.06);
  EXPECT_GT(pairs, 0.75);
}

TEST(TraceDetectors, KeepWhatLeaksWhenTheProfileIsFull) {
  EXPECT_GT(attack(plantMask, 48 * positions)[0], 0.999);
  EXPECT_GT(attack(plantSecondUse, 210 * positions)[1], 0.9);
}

/// One bit and the changes between neighbours give all, whichever way the bytes run.
TEST(TraceDecoding, FollowsChangesInEitherByteOrder) {
  const mpz_class secret = 0xb5e30c;
  const Detector detector{.error = 0.01, .mean = 0.5, .variance = 0.25};
  for (const bool littleEndian : {false, true}) {
    const auto bitAt = [&](unsigned place) {
      return littleEndian ? 16 - place / 8 * 8 + place % 8 : place;
    };
    std::vector<KeyGuess> guesses{{KeyGuess::Kind::Weight, 9, 1}};
    for (unsigned place = 1; place < 24; ++place)
      guesses.push_back({KeyGuess::Kind::Change, bitAt(place - 1), bitAt(place)});
    std::vector<Clue<KeyGuess>> clues;
    clues.reserve(guesses.size());
    for (const KeyGuess &guess : guesses)
      clues.push_back({&guess, &detector, static_cast<double>(guess.of(secret))});
    EXPECT_EQ(likeliest(weighBits(Odds(24), clues)), secret);
  }
}

} // namespace
} // namespace atomc::trace
