#include "support/watchdog.h"

#include <gmpxx.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

namespace atomc::test {
namespace {

void overrun() {
  startWatchdog();
  const TimeLimit limit(0.01);
  for (mpz_class count = 1; count != 0;)
    ++count;
}

void exhaustMemory() {
  startWatchdog();
  const rlimit most{1UL << 32, 1UL << 32};
  setrlimit(RLIMIT_AS, &most);
  const mpz_class huge = mpz_class(1) << (1UL << 36);
}

TEST(WatchdogDeathTest, EndsWorkThatIgnoresItsDeadline) {
  EXPECT_EXIT(overrun(), testing::ExitedWithCode(3), "gave up: the time ran out");
}

TEST(WatchdogDeathTest, ReportsThatGmpHasNoMemory) {
  EXPECT_EXIT(exhaustMemory(), testing::ExitedWithCode(2), "out of memory");
}

} // namespace
} // namespace atomc::test
