// Table 2 of Moreno, Hasan and Fischmeister's Exp-HE on this machine.

#include "arithmetic/binary_field.h"
#include "arithmetic/points/pairing.h"
#include "curves/curve_file.h"
#include "driver/formula_input.h"
#include "emit/package.h"
#include "frontend/sema/library.h"
#include "frontend/sema/sema.h"
#include "run/executable.h"
#include "support/number.h"
#include "tests/bench/parts.h"
#include "tests/bench/race.h"
#include "tests/support/shared_library.h"

#include <llvm/Support/FormatVariadic.h>

#include <cstdio>
#include <stdexcept>

namespace atomc::bench {
namespace {

/// The work depends on the exponent, so each time is a mean over this many.
constexpr unsigned exponentCount = 8;

/// One column of the table.
struct Column {
  std::string title;
  emit::Settings settings;
  Bytes base;
  std::vector<Bytes> exponents;
  /// The results, one after the other.
  Bytes expected;

  void addExponents(const mpz_class &limit,
                    const std::function<mpz_class(const mpz_class &)> &power) {
    gmp_randclass random(gmp_randinit_mt);
    settings.exponentBits = bitLength(limit);
    for (unsigned i = 0; i < exponentCount; ++i) {
      const mpz_class exponent = random.get_z_range(limit);
      exponents.push_back(run::toBytes(exponent, settings.exponentBytes()));
      const Bytes result = run::toBytes(power(exponent), base.size());
      expected.insert(expected.end(), result.begin(), result.end());
    }
  }
};

Column integerColumn(unsigned bits, const emit::Settings &common) {
  Problem problem(bits);
  while (gcd(problem.base, problem.modulus) != 1)
    --problem.base;
  Column column{std::to_string(bits) + " bits", common, problem.bytes(problem.base)};
  column.settings.modulus = problem.modulus;
  column.settings.modulusBits = bits;
  column.addExponents((mpz_class(1) << bits) - 1, [&](const mpz_class &exponent) {
    mpz_class power;
    mpz_powm(power.get_mpz_t(), problem.base.get_mpz_t(), exponent.get_mpz_t(),
             problem.modulus.get_mpz_t());
    return power;
  });
  return column;
}

Column binaryCurveColumn(const std::string &name, const emit::Settings &common) {
  const curves::Curve curve = curves::loadCurve(name);
  const auto pairing = std::make_shared<arithmetic::Pairing>(
      curve, arithmetic::ProvedFormulas::prove(driver::defaultFormulas(curve), Deadline::never()),
      false);
  Column column{name, common,
                run::toBytes(pairing->pack(curve.generator), 2 * curve.field.bytes())};
  column.settings.curve = pairing;
  column.settings.arithmetic = arithmetic::binaryArithmetic(curve.field.modulus());
  column.settings.modulus = curve.field.modulus();
  column.settings.modulusBits = curve.field.bits();
  column.addExponents(curve.order, [&](const mpz_class &scalar) {
    return pairing->pack(curve.multiply(scalar, curve.generator));
  });
  return column;
}

/// Compiled in this process, since `atomc compile` would repeat each proof a dozen times.
Contender compiledFor(const Column &column, const ir::Schedule &schedule, lower::Memory memory) {
  emit::Settings settings = column.settings;
  settings.memory = memory;
  const test::ScratchFolder folder;
  for (const emit::File &file : emit::makePackage(schedule, settings).files)
    folder.write(file.name, file.contents);
  const auto library = std::make_shared<test::SharedLibrary>(
      folder, std::vector<std::string>{ATOMC_C_COMPILER, "-O2"});
  auto *power = library->function<int(void *, const void *, const void *)>(settings.name);
  const auto results = std::make_shared<Bytes>(column.expected.size());
  return {schedule.name,
          [library, power, results, &column] {
            for (unsigned i = 0; i < exponentCount; ++i)
              power(results->data() + i * column.base.size(), column.base.data(),
                    column.exponents[i].data());
          },
          [results] { return fromBytes(*results); }};
}

void printRecodedTable(const std::vector<Column> &columns, double seconds) {
  // The first is the baseline.
  const std::vector<std::pair<std::string, sema::Definitions>> rows{{"naf_rtl", {}},
                                                                    {"fixed_window", {}},
                                                                    {"sun_half_exponent", {}},
                                                                    {"sabm", {}},
                                                                    {"sabm_he_binary", {}},
                                                                    {"sabm_he_naf", {}},
                                                                    {"sabm_he_naf", {{"FAST", 1}}},
                                                                    {"sabm_he_jsf", {}},
                                                                    {"sabm_he_base4", {}},
                                                                    {"sabm_he_base8", {}}};
  std::vector<std::string> lines{"| Schedule |", "|---|"};
  for (const auto &[name, definitions] : rows)
    lines.push_back("| `" + name + (definitions.empty() ? "" : " -D FAST=1") + "` |");
  for (const Column &column : columns) {
    std::vector<Contender> contenders;
    for (const auto &[name, definitions] : rows) {
      const ir::Schedule schedule = sema::readSchedule(sema::findInLibrary(name), definitions);
      for (const lower::Memory memory : {lower::Memory::Indexed, lower::Memory::Masked})
        contenders.push_back(compiledFor(column, schedule, memory));
    }
    const auto check = [&](const Contender &each) {
      if (each.result() != fromBytes(column.expected))
        throw std::runtime_error(each.name + " gives a wrong result at " + column.title);
    };
    const Race race(contenders, check, 1, CLOCK_THREAD_CPUTIME_ID, seconds);
    lines[0] += ' ' + column.title + " |";
    lines[1] += "---|";
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[2 + row] += llvm::formatv(
          " {0:F0} ({1:F2}), {2:F0} |", race.bestMicroseconds(2 * row) / exponentCount,
          race.bestRatio(2 * row, 0), race.bestMicroseconds(2 * row + 1) / exponentCount);
  }
  std::puts("");
  for (const std::string &line : lines)
    std::puts(line.c_str());
}

} // namespace

void benchRecoded(const Options &options) {
  std::puts(
      "\nThe half-exponent methods on this machine: microseconds with --memory indexed, their "
      "ratio to naf_rtl's, and microseconds with --memory masked.");
  emit::Settings common{request::withDefaults({.name = "power"})};
  common.queueSizer =
      std::make_shared<analysis::QueueSizer>(analysis::QueueRequest{.timeoutSeconds = 1000});
  common.verdicts = {{ir::Property::Safe, verify::Verdict::Proved}};
  std::vector<Column> columns;
  for (const unsigned bits : options.bitsOr({1024, 2048, 4096}))
    columns.push_back(integerColumn(bits, common));
  printRecodedTable(columns, options.seconds);
  if (options.bits.empty())
    printRecodedTable({binaryCurveColumn("b163", common), binaryCurveColumn("b283", common),
                       binaryCurveColumn("b571", common)},
                      options.seconds);
}

} // namespace atomc::bench
