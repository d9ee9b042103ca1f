#include "support/limits.h"
#include "tests/bench/parts.h"

#include <llvm/Support/CommandLine.h>

#include <cstdio>
#include <exception>

namespace {

namespace cl = llvm::cl;
using namespace atomc::bench;

using Part = std::pair<std::string, void (*)(const Options &)>;

int refuse(const std::string &message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  return 2;
}

} // namespace

int main(int argc, char **argv) {
  cl::OptionCategory category("Benchmark options");
  cl::list<std::string> chosen(cl::Positional, cl::desc("[PART...]"), cl::cat(category));
  cl::list<unsigned> bits("bits", cl::desc("The sizes, in place of each part's own"),
                          cl::CommaSeparated, cl::cat(category));
  cl::list<std::string> chips("targets", cl::desc("The microcontrollers, in place of all three"),
                              cl::CommaSeparated, cl::cat(category));
  cl::opt<double> seconds("seconds", cl::desc("How long each size is timed"), cl::init(3),
                          cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Measures generated code. With no part named, all of them run.\n\n"
                              "  host   fixed_window beside OpenSSL, GMP and BearSSL\n"
                              "  lanes  Alg. 4.2 on two threads beside Alg. 3.2\n"
                              "  chips  fixed_window in the simulators\n"
                              "  paper  the ladder beside Alg. 3.2 in the simulators\n"
                              "  recoded  the half-exponent methods beside naf_rtl\n"
                              "  amns   Negre's tables, and an AMNS product beside OpenSSL\n"
                              "  blinding  the wrappers, and Trichina's Table 4 and suite\n"
                              "  fields the operations of the fields under the curves\n"
                              "  curves scalar multiplication beside OpenSSL\n"
                              "  curve-chips  scalar multiplication in the simulators\n");
  Options options{bits, chips, seconds};
  if (chips.empty())
    options.chips = {"cortex-m4", "cortex-m0", "avr"};
  for (const unsigned size : options.bits)
    if (size < 64 || size > atomc::limits::modulusBits)
      return refuse("--bits must be from 64 to " + std::to_string(atomc::limits::modulusBits));
  const std::vector<Part> parts{{"host", benchHost},         {"lanes", benchLanes},
                                {"chips", benchChips},       {"paper", benchPaper},
                                {"recoded", benchRecoded},   {"amns", benchAmns},
                                {"blinding", benchBlinding}, {"fields", benchFields},
                                {"curves", benchCurves},     {"curve-chips", benchCurveChips}};
  for (const std::string &name : chosen)
    if (!llvm::is_contained(llvm::make_first_range(parts), name))
      return refuse("there is no part '" + name + "'; --help lists them");

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    for (const auto &[name, run] : parts)
      if (chosen.empty() || llvm::is_contained(chosen, name))
        run(options);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
  return 0;
}
