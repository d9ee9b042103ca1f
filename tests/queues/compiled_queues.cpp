#include "lower/status.h"
#include "request/options.h"
#include "run/loader.h"
#include "tests/property/schedule_sources.h"
#include "tests/queues/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace atomc::test {
namespace {

/// Right to left, with the one bits dealt to three accumulators by their neighbours.
constexpr const char *loops[] = {
    R"(for i in 0..k {
         push Q: R[d[i + 1] + d[i + 2]] * S if d[i]; S = sqr(S); pop Q;
       })",
    // Two pushes and two pops in a round, and a factor that is computed.
    R"(for i in 0..(k + 1) / 2 {
         pop Q; push Q: R[0] * S if d[2 * i]; push Q: R[1 + d[2 * i]] * sqr(S) if d[2 * i + 1];
         S = sqr(sqr(S)); pop Q;
       })",
    // The queue is used again after a drain.
    R"(for i in 0..k {
         push Q: R[2 * d[i + 1]] * S if d[i]; S = sqr(S); pop Q;
         if i == k / 2 + 3 { drain Q; }
       })",
    // The number of pops is secret.
    R"(var i = 0; var pushed = 0;
       atomic while i < k {
         let pushes = d[i] and not pushed;
         push Q: R[d[i + 1]] * S if pushes; pop Q;
         S = pushes ? S : sqr(S); i = i + 1 - pushes; pushed = pushes;
       })",
};

class CompiledQueues : public testing::Test {
protected:
  template <class Choice> Choice oneOf(std::initializer_list<Choice> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string randomText(const char *loop) {
    return std::string("schedule queued(m: group, d: secret bits[k]) -> group computes m ** d "
                       "leaks rounds leaks drain may fail { reg S = m; reg R[3] = 1; "
                       "queue Q for R (rate = ") +
           oneOf({"1", "1 / 2", "5 / 9", "1 / 7", "2 / 5"}) +
           ", prefill = " + oneOf({"0", "0", "1 / 2", "1"}) +
           ", padded = " + oneOf({"0", "0", "1"}) +
           oneOf({"", "", "", ", shuffle = 1", ", rotate = 1"}) + ");" + loop +
           "drain Q; return R[0] * R[1] * R[2]; }";
  }

  /// Stretches of different densities, which fill the queue and empty it again.
  mpz_class randomExponent(unsigned k) {
    mpz_class exponent;
    for (unsigned bit = 0, density = 0; bit < k; ++bit) {
      if (bit == 0 || random_() % 90 == 0)
        density = random_() % 9;
      exponent = 2 * exponent + (random_() % 8 < density);
    }
    return exponent;
  }

  std::mt19937_64 random_{1U + GTEST_FLAG_GET(random_seed)};
};

TEST_F(CompiledQueues, FollowTheSimulationAndNeverGiveAWrongResult) {
  // Each side of the sizes at which a stage is added.
  const std::vector<unsigned> sizes{1, 2, 5, 11, 12, 13, 30, 47, 48, 61, 192};
  const mpz_class prime = (mpz_class(1) << 61) - 2373;
  const mpz_class base = 0x123456789abcdef;
  run::Loader loader;
  QueueRun all;
  unsigned results = 0;
  for (unsigned trial = 0; trial < (std::getenv("ATOMC_LONG_TESTS") ? 440U : 22U); ++trial) {
    const std::string text = randomText(loops[trial % std::size(loops)]);
    const unsigned size = sizes[trial % sizes.size()];
    const unsigned k = 1 + random_() % 40 + 5 * size;
    emit::Settings settings = queueSettings(k, {.size = size});
    settings.memory = oneOf({lower::Memory::Masked, lower::Memory::Masked, lower::Memory::Indexed});
    SCOPED_TRACE(text + " size " + std::to_string(size) + " k " + std::to_string(k) + ' ' +
                 request::nameOf("memory", settings.memory));
    const ir::Schedule schedule = readText(text);
    const eval::Flow flow(schedule);
    const auto code = loader.load(emit::makePackage(schedule, settings));
    for (unsigned input = 0; input < 30; ++input) {
      const mpz_class exponent = randomExponent(k);
      const QueueRun expected = simulateQueue(flow, size, k, exponent).value();
      mpz_class power;
      if (!expected.overflowed)
        mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), prime.get_mpz_t());
      const run::Execution execution =
          code->run({.base = base, .exponent = exponent, .modulus = prime, .seed = input});
      ASSERT_EQ(static_cast<lower::Status>(execution.status),
                expected.overflowed ? lower::Status::GaveUp : lower::Status::Ok)
          << exponent;
      ASSERT_EQ(execution.result, power) << exponent;
      ASSERT_EQ(execution.rounds,
                expected.rounds + (schedule.queues[0].padded ? 0 : expected.drained))
          << exponent;
      results += !expected.overflowed;
      all.overflowed |= expected.overflowed;
      all.dummies += expected.dummies;
    }
  }
  EXPECT_TRUE(all.overflowed && all.dummies > 0 && results > 200) << results;
}

} // namespace
} // namespace atomc::test
