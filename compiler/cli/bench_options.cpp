#include "cli/bench_options.h"

#include "cli/operands.h"
#include "support/files.h"
#include "support/wording.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>

namespace atomc::cli {

bool isElfFile(const std::string &path) {
  using enum llvm::file_magic::Impl;
  llvm::file_magic magic;
  return llvm::sys::fs::is_regular_file(path) && !llvm::identify_magic(path, magic) &&
         (magic == elf_executable || magic == elf_relocatable || magic == elf_shared_object);
}

void readBenchOperands(trace::Experiment &experiment, const emit::Settings &settings,
                       const OperandOptions &options, const List &parameters) {
  const Radix radix = radixAmong({options.modulus, options.base, options.exponent});
  experiment.modulus = options.modulus.natural(radix);
  experiment.base = options.base.natural(radix);
  experiment.exponent = options.exponent.natural(radix);
  if (experiment.modulus && *experiment.modulus % 2 == 0)
    throw Error("the modulus is even", "give an odd one, or leave --modulus out");
  checkBaseOptions(settings.curve.get(), options.modulus, options.base, options.point);
  if (settings.curve && options.point.given())
    experiment.base = readPoint(options.point, *settings.curve);
  experiment.parameters = ParameterValues(parameters, options.order, settings).given();
}

driver::TracedFunction readTracedFunction(const cl::SubCommand &subcommand,
                                          const request::Request &request,
                                          driver::TracedFunction traced, const List &parameters,
                                          llvm::ArrayRef<llvm::StringRef> own) {
  for (const auto &[name, option] : subcommand.OptionsMap)
    if (option->getNumOccurrences() > 0 && !llvm::is_contained(own, name) &&
        !llvm::is_contained({"function", "args", "param", "target", "json"}, name))
      throw Error("--" + name.str() + " is for a schedule, and not for an ELF file",
                  "--param NAME=VALUE gives an argument one value for all runs");
  if (traced.function.empty())
    throw Error("which function of '" + traced.path + "' is to be run?",
                "name it with --function SYMBOL");
  for (const auto &[name, text] : request::readAssignments("--param", parameters))
    traced.values[name] = readNaturalArgument(text, "the parameter " + quote(name));
  if (subcommand.OptionsMap.lookup("target")->getNumOccurrences() > 0)
    traced.target = request.target;
  return traced;
}

} // namespace atomc::cli
