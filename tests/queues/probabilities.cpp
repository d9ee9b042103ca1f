#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "run/loader.h"
#include "tests/property/schedule_sources.h"
#include "tests/queues/simulation.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

namespace atomc::test {
namespace {

ir::Schedule librarySchedule(const std::string &name, const sema::Definitions &definitions = {}) {
  return sema::readSchedule(sema::findInLibrary(name), definitions);
}

/// Compares the chain with every exponent of each length.
void expectExact(const ir::Schedule &schedule, std::initializer_list<unsigned> lengths) {
  const eval::Flow flow(schedule);
  const auto models = std::make_shared<verify::Models>();
  for (const unsigned k : lengths)
    for (const unsigned size : {1U, 2U, k}) {
      SCOPED_TRACE(schedule.name + " k " + std::to_string(k) + " size " + std::to_string(size));
      double runs = 0, overflows = 0, pushes = 0, dummies = 0, drained = 0;
      for (unsigned exponent = 0; exponent < 1U << k; ++exponent)
        if (const std::optional<QueueRun> run = simulateQueue(flow, size, k, exponent)) {
          ++runs;
          overflows += run->overflowed;
          pushes += run->pushes;
          dummies += run->dummies;
          drained += run->drained;
        }
      analysis::QueueSizer sizer({.size = size}, models);
      const analysis::QueuePlan plan = sizer.plan(schedule, 0, k);
      ASSERT_TRUE(plan.occupancy) << plan.obstacle;
      EXPECT_EQ(plan.occupancy->canOverflow, overflows > 0);
      EXPECT_NEAR(plan.occupancy->overflowProbability, overflows / runs, 1e-12);
      if (overflows > 0)
        continue;
      EXPECT_NEAR(plan.occupancy->pushes, pushes / runs, 1e-12);
      EXPECT_NEAR(plan.occupancy->dummies, dummies / runs, 1e-12);
      EXPECT_NEAR(plan.occupancy->meanAtDrain, drained / runs, 1e-12);
    }
}

TEST(QueueProbabilities, AreExactForShortExponents) {
  for (const char *name : {"sabm", "sabm_he_binary", "sabm_he_naf", "sabm_he_jsf"})
    expectExact(librarySchedule(name), {1, 2, 3, 4, 5, 6, 7, 8});
  expectExact(librarySchedule("sabm_he_naf", {{"FAST", 1}}), {10});
  if (std::getenv("ATOMC_LONG_TESTS"))
    for (const char *name : {"sabm_he_base4", "sabm_he_base8"})
      expectExact(librarySchedule(name), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
}

TEST(QueueProbabilities, AreKnownAtEveryLength) {
  std::vector<std::string> names{"sabm_he_naf"};
  if (std::getenv("ATOMC_LONG_TESTS"))
    names.insert(names.end(), {"sabm_he_jsf", "sabm_he_base4", "sabm_he_base8"});
  for (const std::string &name : names) {
    const ir::Schedule schedule = librarySchedule(name);
    analysis::QueueSizer sizer({.timeoutSeconds = 1000});
    for (unsigned k = 1; k <= 40; ++k)
      EXPECT_NO_THROW(sizer.plan(schedule, 0, k)) << name << " at k = " << k;
  }
}

TEST(QueueProbabilities, FollowRequirementsAndAtomicLoops) {
  expectExact(readText(R"(
    schedule slow(m: group, d: secret bits[k]) -> group
      computes m ** d requires d[k - 1] == 1 leaks rounds may fail
    {
      reg S = m; reg R = 1; var i = 0; var pushed = 0;
      queue Q for R (rate = 2 / 7, prefill = 1 / 2, padded = 1);
      atomic while i < k {
        let pushes = d[i] and not pushed;
        push Q: R * S if pushes; pop Q;
        S = pushes ? S : sqr(S); i = i + 1 - pushes; pushed = pushes;
      }
      drain Q;
      return R;
    })"),
              {1, 4, 9});
}

TEST(QueueProbabilities, AgreeWithASeededSimulationOfTheCompiledCode) {
  constexpr unsigned trials = 20000;
  gmp_randclass numbers(gmp_randinit_mt);
  numbers.seed(7);
  run::Loader loader;
  for (const auto &[name, k, size] : {std::tuple("sabm", 256U, 24U),
                                      {"sabm_he_naf", 256, 16},
                                      {"sabm_he_naf", 2048, 48},
                                      {"sabm_he_jsf", 511, 16}}) {
    const emit::Package package =
        emit::makePackage(librarySchedule(name), queueSettings(k, {.size = size}));
    const double computed = package.interface.queues.at(0).occupancy.value().overflowProbability;
    const auto code = loader.load(package);
    const unsigned runs = k > 1000 ? trials / 4 : trials;
    double failures = 0;
    for (unsigned trial = 0; trial < runs; ++trial)
      failures += code->run({3, numbers.get_z_bits(k), 1000003}).status != 0;
    EXPECT_GT(failures, 50) << name;
    EXPECT_NEAR(failures / runs, computed, 4 * std::sqrt(computed * (1 - computed) / runs)) << name;
  }
}

TEST(QueueProbabilities, TheDefaultSizeIsTheLeastThatFailsLessThanOnceIn2To32) {
  for (const int fast : {0, 1}) {
    const ir::Schedule schedule = librarySchedule("sabm", {{"FAST", fast}});
    for (const unsigned k : {20, 163, 1024}) {
      const analysis::QueuePlan plan = analysis::QueueSizer().plan(schedule, 0, k);
      EXPECT_LT(plan.occupancy.value().overflowProbability, 0x1p-32);
      const analysis::QueuePlan smaller =
          analysis::QueueSizer({.size = plan.size - 1}).plan(schedule, 0, k);
      EXPECT_GE(smaller.occupancy.value().overflowProbability, 0x1p-32);
    }
  }
}

} // namespace
} // namespace atomc::test
