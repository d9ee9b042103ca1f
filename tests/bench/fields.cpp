// The operations of the fields under the curves: exact counts on the chips, and latencies here.

#include "tests/bench/parts.h"
#include "tests/fields/field_build.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <list>
#include <map>
#include <stdexcept>

namespace atomc::bench {
namespace {

using test::FieldBuild;
using test::LoadedField;

const std::vector<std::string> fieldOperations{"mul", "sqr", "add", "sub", "half", "invert"};

double cpuNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

/// In nanoseconds, over a short run in which each call takes the result of the last.
double latencyOf(const LoadedField &field, const std::string &operation) {
  std::vector<std::uint64_t> context(field.runtime.contextLimbs), x(field.runtime.limbs, 1), y = x;
  field.library().function<void(void *)>("set_up")(context.data());
  auto *function = field.library().function<void(void *, const void *, const void *, const void *)>(
      field.runtime.symbols.at(operation));
  void *first = x.data(), *last = context.data();
  void *third = LoadedField::takesTwo(operation) ? y.data() : last;
  const unsigned count = operation == "invert" ? 10 : 4000;
  const double start = cpuNanoseconds();
  for (unsigned i = 0; i < count; ++i)
    function(first, first, third, last);
  return (cpuNanoseconds() - start) / count;
}

/// One field on one target, with the least cost that each operation has shown.
class FieldRow {
public:
  FieldRow(std::string name, const FieldBuild &build) : name(std::move(name)), field(build) {
    const mpz_class a = build.modulus / 3;
    if (field.run(LoadedField::Mul, a, field.run(LoadedField::Invert, a, 0).value).value != 1)
      throw std::runtime_error(this->name + " gives a wrong result on " + build.target);
  }

  void measure() {
    for (const std::string &operation : fieldOperations)
      if (!field.build.binary || (operation != "sub" && operation != "half")) {
        const double cost = costOf(operation);
        double &best = least.try_emplace(operation, cost).first->second;
        best = std::min(best, cost);
      }
  }

  void print() const {
    std::printf("| %s | %s |", field.build.target.c_str(), name.c_str());
    for (const std::string &operation : fieldOperations)
      if (least.contains(operation))
        std::printf(native && operation != "invert" ? " %.1f |" : " %.0f |", least.at(operation));
      else
        std::printf(" |");
    std::puts("");
  }

private:
  double costOf(const std::string &operation) {
    if (native)
      return latencyOf(field, operation);
    const simulator::Outcome outcome = field.simulate(operation);
    return static_cast<double>(field.build.target == "avr" ? outcome.cycles : outcome.instructions);
  }

  std::string name;
  LoadedField field;
  const bool native = !target::findTarget(field.build.target).microcontroller;
  std::map<std::string, double> least;
};

void benchFieldsOn(const std::string &target, const Options &options) {
  const bool native = !target::findTarget(target).microcontroller;
  FieldBuild build{target};
  if (native)
    build.flags = {ATOMC_C_COMPILER, "-O2"};
  std::list<FieldRow> rows;
  const auto add = [&](const std::string &name) {
    if (options.bits.empty() || std::ranges::count(options.bits, build.bits()) != 0)
      rows.emplace_back(name, build);
  };
  for (const auto &[name, prime] : test::standardPrimes()) {
    build.modulus = prime;
    build.specialised = false;
    if (name.starts_with("P-") && (build.bits() == 256 || !options.bits.empty()))
      add("any, " + std::to_string(build.bits()) + " bits");
    build.specialised = true;
    add(name);
  }
  build.binary = true;
  for (const auto &[name, polynomial] : test::standardPolynomials()) {
    build.modulus = polynomial;
    add(name);
  }
  // The rows take turns, so that a busy spell of the machine spoils none of them alone.
  const double end = cpuNanoseconds() + (native && !rows.empty() ? 1e9 * options.seconds : 0);
  do
    std::ranges::for_each(rows, &FieldRow::measure);
  while (cpuNanoseconds() < end);
  std::ranges::for_each(rows, &FieldRow::print);
}

} // namespace

void benchFields(const Options &options) {
  std::puts("\nOne field operation: nanoseconds on the host, cycles on AVR, instructions on Arm.\n"
            "\"any\" is the code for any modulus of that size.\n\n"
            "| Target | Field | mul | sqr | add | sub | half | invert |\n"
            "|---|---|---|---|---|---|---|---|");
  for (const char *target : {"host", "portable"})
    benchFieldsOn(target, options);
  for (const std::string &chip : options.chips)
    benchFieldsOn(chip, options);
}

} // namespace atomc::bench
