// The operations of the fields under the curves: exact counts on the chips, and latencies here.

#include "tests/bench/parts.h"
#include "tests/fields/field_build.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <stdexcept>

namespace atomc::bench {
namespace {

using test::FieldBuild;
using test::LoadedField;

/// The least CPU time of one of `count` calls, in nanoseconds.
double leastNanoseconds(unsigned count, const std::function<void(unsigned)> &calls) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
  };
  double least = 1e18;
  for (unsigned turn = 0; turn < 30; ++turn) {
    const double start = now();
    calls(count);
    least = std::min(least, (now() - start) / count);
  }
  return least;
}

/// Each call takes the result of the last.
double latencyOf(const LoadedField &field, const std::string &operation) {
  using Limbs = std::vector<std::uint64_t>;
  using Function = void(void *, const void *, const void *, const void *);
  const auto find = [&](const std::string &name) {
    return field.library().function<Function>(field.runtime.symbols.at(name));
  };
  Limbs context(field.runtime.contextLimbs), x(field.runtime.limbs, 1), y = x;
  field.library().function<void(void *)>("set_up")(context.data());
  Function *function = find(operation);
  void *first = x.data(), *last = context.data();
  void *third = LoadedField::takesTwo(operation) ? y.data() : last;
  return leastNanoseconds(operation == "invert" ? 10 : 4000, [&](unsigned count) {
    while (count-- > 0)
      function(first, first, third, last);
  });
}

void printFieldRow(const std::string &name, const FieldBuild &build) {
  LoadedField field(build);
  const mpz_class a = build.modulus / 3;
  if (field.run(LoadedField::Mul, a, field.run(LoadedField::Invert, a, 0).value).value != 1)
    throw std::runtime_error(name + " gives a wrong result on " + build.target);
  std::printf("| %s | %s |", build.target.c_str(), name.c_str());
  const bool native = !target::findTarget(build.target).microcontroller;
  for (const std::string operation : {"mul", "sqr", "add", "sub", "half", "invert"}) {
    if (build.binary && (operation == "half" || operation == "sub")) {
      std::printf(" |");
    } else if (native) {
      std::printf(operation == "invert" ? " %.0f |" : " %.1f |", latencyOf(field, operation));
    } else {
      const simulator::Outcome outcome = field.simulate(operation);
      const std::uint64_t count = build.target == "avr" ? outcome.cycles : outcome.instructions;
      std::printf(" %s |", std::to_string(count).c_str());
    }
  }
  std::puts("");
}

} // namespace

void benchFields(const Options &options) {
  std::puts("\nOne field operation: nanoseconds on the host, cycles on AVR, instructions on Arm.\n"
            "\"any\" is the code for any modulus of that size.\n\n"
            "| Target | Field | mul | sqr | add | sub | half | invert |\n"
            "|---|---|---|---|---|---|---|---|");
  std::vector<std::string> targets{"host", "portable"};
  std::ranges::copy(options.chips, std::back_inserter(targets));
  for (const std::string &target : targets) {
    FieldBuild build{target};
    if (!target::findTarget(target).microcontroller)
      build.flags = {ATOMC_C_COMPILER, "-O2"};
    const auto wanted = [&] {
      return options.bits.empty() || std::ranges::count(options.bits, build.bits()) != 0;
    };
    for (const auto &[name, prime] : test::standardPrimes()) {
      build.modulus = prime;
      for (const bool specialised : {true, false}) {
        build.specialised = specialised;
        if (wanted() && (specialised || name == "P-256" || !options.bits.empty()))
          printFieldRow(specialised ? name : "any, " + std::to_string(build.bits()) + " bits",
                        build);
      }
    }
    build.binary = true;
    for (const auto &[name, polynomial] : test::standardPolynomials()) {
      build.modulus = polynomial;
      if (wanted())
        printFieldRow(name, build);
    }
  }
}

} // namespace atomc::bench
