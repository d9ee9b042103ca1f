// Timings on this machine.

#include "tests/bench/parts.h"
#include "tests/bench/race.h"
#include "tests/support/shared_library.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <memory>
#include <thread>

namespace atomc::bench {
namespace {

/// A schedule as `atomc compile` delivers it, built with -O2.
class Generated {
public:
  Generated(const Problem &problem, const std::vector<std::string> &arguments)
      : library(compile(problem, arguments), {ATOMC_C_COMPILER, "-O2"}),
        base(problem.bytes(problem.base)), exponent(problem.exponentBytes()), result(base.size()) {
    library.function<int(void *, const void *)>("power_init")(
        context.data(), problem.bytes(problem.modulus).data());
  }

  /// With `lane` for code that was compiled for two lanes.
  template <typename... Lane> Contender contender(const std::string &name, Lane... lane) {
    auto *exp = library.function<int(const void *, void *, const void *, const void *, Lane...)>(
        "power_exp");
    return {name,
            [this, exp, lane...] {
              exp(context.data(), result.data(), base.data(), exponent.data(), lane...);
            },
            [this] { return fromBytes(result); }};
  }

  void callOnLane(const std::string &action, void *lane) const {
    library.function<void(void *)>("power_lane_" + action)(lane);
  }

  /// More than a context or a lane takes at the largest size.
  static constexpr std::size_t ampleWords = 4096;

private:
  const test::ScratchFolder &compile(const Problem &problem,
                                     const std::vector<std::string> &arguments) {
    std::vector<std::string> command{ATOMC_PROGRAM,
                                     "compile",
                                     "--bits",
                                     std::to_string(problem.bits),
                                     "--exponent-bits",
                                     std::to_string(problem.exponentBits),
                                     "--name",
                                     "power",
                                     "-o",
                                     folder.path()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    test::runOrThrow(command);
    return folder;
  }

  const test::ScratchFolder folder;
  const test::SharedLibrary library;
  std::vector<std::uint64_t> context = std::vector<std::uint64_t>(ampleWords);
  const Bytes base;
  const Bytes exponent;
  Bytes result;
};

Race raceOn(const Problem &problem, const std::vector<Contender> &contenders, clockid_t clock,
            double seconds) {
  // Enough calls in a turn to dwarf the reading of the clock.
  const unsigned calls = std::max(1u, (1u << 20) / problem.bits / problem.bits);
  return {contenders, [&](const Contender &each) { problem.check(each.name, each.result()); },
          calls, clock, seconds};
}

/// How long a flag takes to reach another thread and come back, which every pair of products pays.
/// It depends on whether the two cores share a cache.
double roundTripNanoseconds() {
  alignas(128) std::atomic<unsigned> sent = 0;
  alignas(128) std::atomic<unsigned> returned = 0;
  const std::jthread echo([&](const std::stop_token &stop) {
    for (unsigned seen = 0; !stop.stop_requested();)
      if (const unsigned value = sent.load(); value != seen)
        returned.store(seen = value, std::memory_order_release);
  });
  std::vector<double> trips;
  const double end = now(CLOCK_MONOTONIC) + 0.05;
  while (trips.empty() || now(CLOCK_MONOTONIC) < end) {
    const double start = now(CLOCK_MONOTONIC);
    sent.store(trips.size() + 1, std::memory_order_release);
    while (returned.load() != trips.size() + 1) {
    }
    trips.push_back(now(CLOCK_MONOTONIC) - start);
  }
  return 1e9 * median(trips);
}

/// The two take turns, so that no thread spins while Alg. 3.2 is timed.
void compareLanes(const Problem &problem, double seconds) {
  constexpr unsigned turns = 4;
  Generated serial(problem, {"square_always_rtl"});
  Generated parallel(problem, {"square_always_parallel", "--lanes", "2"});
  std::vector<std::uint64_t> memory(Generated::ampleWords);
  void *lane = memory.data();
  const auto best = [&](const Contender &contender) {
    return raceOn(problem, {contender}, CLOCK_MONOTONIC, seconds / turns / 2).bestMicroseconds(0);
  };
  std::vector<double> oneLane, twoLanes, trips;
  for (unsigned turn = 0; turn < turns; ++turn) {
    oneLane.push_back(best(serial.contender("Alg. 3.2")));
    trips.push_back(roundTripNanoseconds());
    parallel.callOnLane("open", lane);
    const std::jthread lent([&] { parallel.callOnLane("serve", lane); });
    const auto close = llvm::make_scope_exit([&] { parallel.callOnLane("close", lane); });
    twoLanes.push_back(best(parallel.contender("Alg. 4.2", lane)));
  }
  std::printf("| %u | %u | %.0f | %.0f | %.2f | %.0f |\n", problem.bits, problem.exponentBits,
              std::ranges::min(oneLane), std::ranges::min(twoLanes),
              std::ranges::min(oneLane) / std::ranges::min(twoLanes), std::ranges::min(trips));
}

} // namespace

void benchHost(const Options &options) {
  std::puts("\nfixed_window's NAME_exp on this machine. A ratio is of the best times, and in "
            "brackets the median of the rounds.\n\n"
            "| Bits | Code | Microseconds | / OpenSSL | / GMP |\n|---|---|---|---|---|");
  for (const unsigned bits : options.bitsOr({256, 1024, 2048, 4096})) {
    const Problem problem(bits);
    std::vector<Contender> contenders = peers(problem);
    std::vector<std::unique_ptr<Generated>> programs;
    for (const std::string window : {"W=4", "W=5", "W=6"}) {
      programs.push_back(std::make_unique<Generated>(
          problem, std::vector<std::string>{"fixed_window", "-D", window}));
      contenders.push_back(programs.back()->contender("atomc, " + window));
    }
    const Race race = raceOn(problem, contenders, CLOCK_THREAD_CPUTIME_ID, options.seconds);
    for (std::size_t i = 0; i < contenders.size(); ++i)
      std::printf("| %u | %s | %.1f | %.2f (%.2f) | %.2f (%.2f) |\n", bits,
                  contenders[i].name.c_str(), race.bestMicroseconds(i), race.bestRatio(i, 0),
                  race.medianRatio(i, 0), race.bestRatio(i, 1), race.medianRatio(i, 1));
  }
}

void benchLanes(const Options &options) {
  std::puts(
      "\nTwo squaring units, in elapsed microseconds. The full exponent needs two idle cores; "
      "the short one fits a time slice.\n\n"
      "| Bits | Exponent bits | Alg. 3.2 | Alg. 4.2, two lanes | Speed-up | Round trip, ns |\n"
      "|---|---|---|---|---|---|");
  for (const unsigned bits : options.bitsOr({4096}))
    for (const unsigned exponentBits : {64u, bits})
      compareLanes(Problem(bits, exponentBits), options.seconds);
}

} // namespace atomc::bench
