// Exact counts from the simulators, through `atomc run`.

#include "support/number.h"
#include "tests/bench/parts.h"
#include "tests/support/shared_library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cstdio>
#include <stdexcept>

namespace atomc::bench {
namespace {

struct Counts {
  double instructions = 0;
  double cycles = 0;
  double setupCycles = 0;
  double flashBytes = 0;
  double stackBytes = 0;
};

/// Nothing if the code does not fit the chip.
std::optional<Counts> simulate(const Problem &problem, const std::string &chip,
                               const std::vector<std::string> &arguments) {
  std::vector<std::string> command{ATOMC_PROGRAM, "run",
                                   "--json",      "--target=" + chip,
                                   "--modulus",   toHex(problem.modulus),
                                   "--base",      toHex(problem.base),
                                   "--exponent",  toHex(problem.exponent)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const test::ProcessResult run = test::runProcess(command);
  if (run.status == 2 && run.errors.find("of RAM") != std::string::npos)
    return std::nullopt;
  if (run.status != 0)
    throw std::runtime_error("atomc run failed:\n" + run.errors);

  const llvm::json::Value json = llvm::cantFail(llvm::json::parse(run.output));
  const llvm::json::Object &fields = *json.getAsObject();
  problem.check(llvm::join(arguments, " ") + " on " + chip,
                parseNatural(fields.getString("result").value()).value());
  const auto count = [&](const char *name) { return fields.getNumber(name).value(); };
  return Counts{count("instructions"), count("cycles"), count("setup_cycles"), count("flash_bytes"),
                count("stack_bytes")};
}

void comparePaperSchedules(const Problem &problem, const std::string &chip,
                           std::vector<std::string> arguments) {
  const std::string build = arguments.empty() ? "default" : "`" + llvm::join(arguments, " ") + "`";
  // The paper has nothing like --protect power.
  arguments.insert(arguments.end(), {"--protect=flow", "montgomery_ladder"});
  const std::optional<Counts> ladder = simulate(problem, chip, arguments);
  arguments.back() = "square_always_rtl";
  const std::optional<Counts> squares = simulate(problem, chip, arguments);
  std::printf("| %s | %u | %s |", chip.c_str(), problem.bits, build.c_str());
  for (const std::optional<Counts> &counts : {ladder, squares})
    if (counts)
      std::printf(" %.0f | %.0f | %.2f |", counts->flashBytes, counts->stackBytes,
                  counts->cycles / 1e6);
    else
      std::printf(" | does not fit | |");
  if (ladder && squares)
    std::printf(" %.1f%%", 100 * (1 - squares->cycles / ladder->cycles));
  std::puts(" |");
}

void simulateWindow(const Problem &problem, const std::string &chip, const char *window,
                    const char *protection) {
  const std::optional<Counts> counts =
      simulate(problem, chip, {"fixed_window", "-D", window, "--protect", protection});
  std::printf("| %s | %u | %s | %s |", chip.c_str(), problem.bits, window, protection);
  if (counts)
    std::printf(" %.2f | %.2f | %.2f | %.0f | %.0f |\n", counts->instructions / 1e6,
                counts->cycles / 1e6, counts->setupCycles / 1e6, counts->flashBytes,
                counts->stackBytes);
  else
    std::puts(" | | | | does not fit |");
}

} // namespace

void benchChips(const Options &options) {
  std::puts("\nfixed_window in the simulators; counts in millions, memory in bytes.\n\n"
            "| Target | Bits | Window | Protection | Instructions | Cycles | Set-up cycles | Flash "
            "| Stack |\n|---|---|---|---|---|---|---|---|---|");
  for (const std::string &chip : options.chips)
    for (const unsigned bits :
         options.bitsOr(chip == "cortex-m4" ? std::vector{1024u, 2048u} : std::vector{512u, 1024u}))
      for (const char *window : {"W=4", "W=5"})
        for (const char *protection : protections)
          simulateWindow(Problem(bits), chip, window, protection);
}

void benchPaper(const Options &options) {
  std::puts("\nThe Montgomery ladder, then Alg. 3.2; cycles in millions, memory in bytes.\n\n"
            "| Target | Bits | Build | Flash | Stack | Cycles | Flash | Stack | Cycles | Saved |\n"
            "|---|---|---|---|---|---|---|---|---|---|");
  for (const std::string &chip : options.chips)
    for (const unsigned bits : options.bitsOr({512, 1024})) {
      const Problem problem(bits);
      comparePaperSchedules(problem, chip, {});
      comparePaperSchedules(problem, chip, {"--optimize", "size"});
      comparePaperSchedules(problem, chip, {"--memory", "indexed", "--optimize", "size"});
    }
}

} // namespace atomc::bench
