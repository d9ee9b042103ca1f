#include "driver/compile.h"

#include "emit/text.h"
#include "lower/residue_functions.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::tool {

namespace cl = llvm::cl;

CompileOptions::CompileOptions(cl::SubCommand &subcommand)
    : code_(subcommand), name_("name", cl::desc("The C function's name; the schedule's by default"),
                               cl::value_desc("SYMBOL"), cl::sub(subcommand)),
      modulus_("modulus", cl::desc("A public modulus to build in"), cl::value_desc("N"),
               cl::sub(subcommand)),
      functions_("functions", cl::desc("Further functions: reduce, add, sub, mul, release"),
                 cl::value_desc("LIST"), cl::CommaSeparated, cl::sub(subcommand)) {}

Job CompileOptions::read() const {
  Job job = code_.read();
  job.settings.name = name_.getNumOccurrences() > 0 ? name_.getValue() : job.schedule.name;
  emit::checkFunctionName(job.settings.name);
  chooseSizes(job);
  chooseFunctions(job.settings);
  code_.arithmetic().apply(job.schedule, job.settings);
  for (lower::Parameter &parameter : job.settings.parameters)
    if (!parameter.isElement && parameter.bits == 0)
      parameter.bits = job.settings.modulusBits;
  return job;
}

void CompileOptions::chooseFunctions(emit::Settings &settings) const {
  if (settings.curve)
    refuseOnCurve(functions_, "those functions work on residues, and the results here are points");
  std::vector<std::string> known;
  for (const lower::ResidueFunction &function : lower::residueFunctions()) {
    known.emplace_back(function.name);
    if (llvm::is_contained(functions_, function.name))
      settings.functions.push_back(&function);
  }
  for (const std::string &name : functions_)
    if (!llvm::is_contained(known, name))
      throw Error("--functions has no " + quote(name),
                  "the choices are " + llvm::join(known, ", "));
}

void CompileOptions::chooseSizes(Job &job) const {
  emit::Settings &settings = job.settings;
  if (settings.curve) {
    refuseOnCurve(modulus_, "the curve has its own field");
    if (settings.exponentBits == 0)
      settings.exponentBits = defaultExponentBits(job.schedule, settings.curve->curve);
    return;
  }
  if (modulus_.getNumOccurrences() > 0)
    settings.modulus = readNaturalArgument(modulus_, "--modulus");
  else if (settings.modulusBits == 0)
    settings.modulus = code_.arithmetic().primeOfFile();
  const bool fixed = settings.modulus.has_value();
  if (fixed == (settings.modulusBits != 0))
    throw Error(fixed ? "--bits and --modulus exclude each other" : "the size is not given",
                "give --bits N for any modulus of that size, --modulus N to build one in, or "
                "--curve NAME");
  if (fixed) {
    settings.modulusBits = bitLength(*settings.modulus);
    checkModulusBits(settings.modulusBits, "the modulus");
    if (*settings.modulus % 2 == 0)
      throw Error("the modulus is even", "the arithmetic needs an odd modulus");
  }
  if (settings.exponentBits == 0)
    settings.exponentBits = settings.modulusBits;
}

} // namespace atomc::tool
