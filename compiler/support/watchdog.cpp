#include "support/watchdog.h"

#include "support/cleanup.h"
#include "support/deadline.h"
#include "support/diagnostic.h"
#include "support/limits.h"

#include <gmp.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemAlloc.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace atomc {
namespace {

constexpr std::chrono::milliseconds watchPeriod(50);
/// The overrun is counted in processor time, so a busy machine does not turn a verdict into an
/// error. It leaves room to wind up: these seconds, and this share of the limit.
constexpr double graceSeconds = 2;
constexpr double graceShare = 0.1;

struct Watch {
  Deadline deadline;
  double grace = 0;
  /// The processor time when the deadline was first seen to have passed.
  std::optional<double> lateSince;
};

struct Watches {
  std::mutex mutex;
  std::map<const TimeLimit *, Watch> byLimit;
};

/// Never destroyed, since the thread runs until the process has gone.
Watches &watches() {
  static auto *const all = new Watches;
  return *all;
}

/// Allocates nothing.
[[noreturn]] void stopProcess(const char *text, ExitStatus status) {
  std::fputs(text, stderr);
  cleanUpAndExit(static_cast<int>(status));
}

std::size_t peakMemoryBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

/// A process starts with the peak of the one that it was forked from.
std::optional<std::size_t> firstPeak;

bool anyLimitIsOverrun() {
  const double used = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const std::scoped_lock lock(watches().mutex);
  for (auto &[limit, watch] : watches().byLimit) {
    if (!watch.lateSince && watch.deadline.passed())
      watch.lateSince = used;
    if (watch.lateSince && used - *watch.lateSince > watch.grace)
      return true;
  }
  return false;
}

} // namespace

void startWatchdog() {
  const std::string noTime =
      Diagnostic{.message = "gave up: the time ran out, in a step that cannot be interrupted",
                 .hint = "give it more time with --timeout, or try a smaller schedule"}
          .render();
  const std::string tooMuch =
      Diagnostic{.message = "gave up: this needs more than the limit of " +
                            std::to_string(limits::memoryBytes >> 30) + " GB of memory",
                 .hint = "try a smaller schedule or size"}
          .render();
  static const std::string noMemory =
      Diagnostic{.message = "out of memory", .hint = "try a smaller schedule or size"}.render();

  // GMP and LLVM would abort.
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { stopProcess(noMemory.c_str(), ExitStatus::BadInput); });
  mp_set_memory_functions(
      llvm::safe_malloc,
      [](void *block, std::size_t, std::size_t size) { return llvm::safe_realloc(block, size); },
      nullptr);

  firstPeak = peakMemoryBytes();
  std::thread([mostMemory = *firstPeak + limits::memoryBytes, noTime, tooMuch] {
    for (;; std::this_thread::sleep_for(watchPeriod)) {
      if (peakMemoryBytes() > mostMemory)
        stopProcess(tooMuch.c_str(), ExitStatus::Unknown);
      if (anyLimitIsOverrun())
        stopProcess(noTime.c_str(), ExitStatus::Unknown);
    }
  }).detach();
}

bool memoryIsShort() {
  return firstPeak && peakMemoryBytes() > *firstPeak + limits::memoryBytes / 5 * 2;
}

TimeLimit::TimeLimit(double seconds) {
  const std::scoped_lock lock(watches().mutex);
  watches().byLimit.emplace(this, Watch{Deadline(seconds), graceSeconds + graceShare * seconds});
}

TimeLimit::~TimeLimit() {
  const std::scoped_lock lock(watches().mutex);
  watches().byLimit.erase(this);
}

} // namespace atomc
