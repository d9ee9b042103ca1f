#include "tests/runtime/build.h"

#include <gtest/gtest.h>

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

namespace atomc::test {
namespace {

using Limbs = std::vector<std::uint64_t>;

class Lanes : public testing::Test {
protected:
  Lanes() { runtime.call("lane_open", lane.data()); }

  /// Pairs of products under a new modulus, on registers that overlap in every way, compared with
  /// the same products one at a time.
  void checkPairs(std::uint64_t *lane, unsigned count) {
    Limbs bytes(runtime.layout.limbs);
    std::ranges::generate(bytes, std::ref(random));
    bytes.back() |= std::uint64_t{1} << 56;
    runtime.call("setup", context.data(), bytes.data());
    runtime.call("lane_begin", lane);
    std::vector<Limbs> registers(4, bytes);
    for (Limbs &element : registers)
      runtime.call("from_limb", element.data(), random(), context.data());

    for (unsigned i = 0; i < count; ++i) {
      const auto any = [&] { return registers[random() % 4].data(); };
      const std::uint64_t *a[] = {any(), any()};
      const std::uint64_t *b[] = {random() % 2 ? any() : nullptr, random() % 2 ? any() : nullptr};
      const unsigned first = random() % 4;
      const unsigned second = (first + 1 + random() % 3) % 4;
      std::vector<Limbs> expected = registers;
      runtime.call("mul", expected[first].data(), a[0], b[0] ? b[0] : a[0], context.data());
      runtime.call("mul", expected[second].data(), a[1], b[1] ? b[1] : a[1], context.data());
      pair(registers[first].data(), a[0], b[0], registers[second].data(), a[1], b[1],
           context.data(), lane);
      ASSERT_EQ(registers, expected);
    }
  }

  std::thread lend() {
    return std::thread([this] { runtime.call("lane_serve", lane.data()); });
  }

  /// Runs pairs until one has been handed over, which leaves the modulus in the lane.
  void checkUntilServed() {
    do
      checkPairs(lane.data(), 50);
    while (!HasFailure() && std::ranges::find(lane, context[0]) == lane.end());
  }

  /// Only counters and flags are that small.
  bool laneHoldsNoNumber() const {
    return std::ranges::all_of(lane, [](std::uint64_t limb) { return (limb + 1) >> 32 == 0; });
  }

  const LoadedRuntime runtime{{.target = target::findTarget("host"),
                               .bits = 1024,
                               .compiler = {"gcc", "-O1"},
                               .lanes = true}};
  using In = const void *;
  void (*pair)(void *, In, In, void *, In, In, In, void *) =
      runtime.library.function<void(void *, In, In, void *, In, In, In, void *)>("rt_pair");
  Limbs context = Limbs(runtime.layout.contextLimbs);
  Limbs lane = Limbs(runtime.layout.laneLimbs);
  std::mt19937_64 random{1};
};

TEST_F(Lanes, WorkWithNoLentThread) {
  checkPairs(nullptr, 100);
  checkPairs(lane.data(), 100);
  EXPECT_TRUE(laneHoldsNoNumber());
  runtime.call("lane_close", lane.data());
  lend().join();
}

TEST_F(Lanes, HandOverAndWipe) {
  std::thread lent = lend();
  for (unsigned moduli = 0; moduli < 10; ++moduli)
    checkUntilServed();
  EXPECT_FALSE(laneHoldsNoNumber());
  runtime.call("lane_close", lane.data());
  lent.join();
  EXPECT_TRUE(laneHoldsNoNumber());
}

sem_t stopped;
sem_t resumed;

TEST_F(Lanes, SurviveALentThreadThatStops) {
  sem_init(&stopped, 0, 0);
  sem_init(&resumed, 0, 0);
  std::signal(SIGUSR1, [](int) {
    sem_post(&stopped);
    sem_wait(&resumed); // NOLINT(bugprone-signal-handler): it interrupts no library call.
  });
  std::thread lent = lend();
  for (unsigned stops = 0; stops < 10; ++stops) {
    checkUntilServed();
    pthread_kill(lent.native_handle(), SIGUSR1);
    do
      checkPairs(lane.data(), 20);
    while (sem_trywait(&stopped) != 0);
    checkPairs(lane.data(), 20);
    sem_post(&resumed);
  }
  runtime.call("lane_close", lane.data());
  lent.join();
  std::signal(SIGUSR1, SIG_DFL);
  EXPECT_TRUE(laneHoldsNoNumber());
}

} // namespace
} // namespace atomc::test
