#include "driver/compile.h"

#include "driver/base_choice.h"
#include "driver/curve_choice.h"
#include "driver/package_audit.h"
#include "emit/manifest.h"
#include "emit/text.h"
#include "ir/residue_functions.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace atomc::driver {

namespace {

void chooseFunctions(emit::Settings &settings) {
  // The code and the manifest have each once, in the order of the table.
  const std::vector<std::string> asked = std::exchange(settings.functionNames, {});
  if (settings.curve)
    refuseOnCurve(!asked.empty(), "functions",
                  "those functions work on residues, and the results here are points");
  std::vector<std::string> known;
  for (const ir::ResidueFunction &function : ir::residueFunctions()) {
    known.emplace_back(function.name);
    if (llvm::is_contained(asked, function.name)) {
      settings.functions.push_back(&function);
      settings.functionNames.emplace_back(function.name);
    }
  }
  for (const std::string &name : asked)
    if (!llvm::is_contained(known, name))
      throw Error("--functions has no " + quote(name),
                  "the choices are " + llvm::join(known, ", "));
}

void chooseSizes(Job &job, const Request &request) {
  emit::Settings &settings = job.settings;
  if (settings.curve) {
    refuseOnCurve(request.modulus.has_value(), "modulus", "the curve has its own field");
    if (settings.exponentBits == 0)
      settings.exponentBits = defaultExponentBits(job.schedule, settings.curve->curve);
    return;
  }
  if (!settings.modulus && settings.modulusBits == 0)
    settings.modulus = job.arithmetic.primeOfFile();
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

} // namespace

Job openCompile(const Request &request) {
  Job job = openJob(request);
  emit::Settings &settings = job.settings;
  if (settings.name.empty())
    settings.name = job.schedule.name;
  emit::checkFunctionName(settings.name);
  if (job.schedule.isOperation())
    return job;
  chooseSizes(job, request);
  chooseBase(job.schedule, settings);
  chooseFunctions(settings);
  job.arithmetic.apply(job.schedule, settings);
  for (lower::Parameter &parameter : settings.parameters)
    if (!parameter.isElement && parameter.bits == 0)
      parameter.bits = parameter.isExponent ? settings.exponentBits : settings.modulusBits;
  return job;
}

emit::Package compile(Job job) {
  admit(job);
  emit::Package package = emit::makePackage(job.schedule, job.settings);
  llvm::json::Object audit = auditPackage(job.schedule, package);
  package.files.push_back(emit::makeManifest(job.schedule, package, std::move(audit)));
  return package;
}

} // namespace atomc::driver
