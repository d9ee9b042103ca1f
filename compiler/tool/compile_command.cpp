#include "tool/compile_command.h"

#include "emit/folder.h"
#include "emit/manifest.h"
#include "emit/text.h"
#include "support/files.h"
#include "support/number.h"
#include "tool/code_options.h"
#include "tool/package_audit.h"

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

class CompileCommand : public Command {
public:
  CompileCommand() : Command("compile", "Prove a schedule, and write it as constant-flow code") {}

  ExitStatus run() override {
    Job job = options_.read();
    if (folder_.empty())
      throw Error("no output folder given", "add -o DIR");
    job.settings.name = name_.getNumOccurrences() > 0 ? name_ : job.schedule.name;
    emit::checkFunctionName(job.settings.name);
    chooseSizes(job.settings);
    options_.arithmetic().apply(job.schedule, job.settings);
    for (lower::Parameter &parameter : job.settings.parameters)
      if (!parameter.isElement && parameter.bits == 0)
        parameter.bits = job.settings.modulusBits;
    options_.admit(job);

    emit::Package package = emit::makePackage(job.schedule, job.settings);
    package.files.push_back(emit::makeManifest(job.schedule, package, auditPackage(package)));
    emit::replaceFiles(folder_.getValue(), package.files);
    return ExitStatus::Done;
  }

private:
  void chooseSizes(emit::Settings &settings) const {
    if (settings.curve) {
      refuseOnCurve(modulus_, "the curve has its own field");
      if (settings.exponentBits == 0)
        settings.exponentBits = bitLength(settings.curve->curve.order);
      return;
    }
    if (modulus_.getNumOccurrences() > 0)
      settings.modulus = readNaturalArgument(modulus_, "--modulus");
    else if (settings.modulusBits == 0)
      settings.modulus = options_.arithmetic().primeOfFile();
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

  CodeOptions options_{subcommand};
  cl::opt<std::string> folder_{"o", cl::desc("The folder to write to"), cl::value_desc("DIR"),
                               cl::sub(subcommand)};
  cl::opt<std::string> name_{"name", cl::desc("The C function's name; the schedule's by default"),
                             cl::value_desc("SYMBOL"), cl::sub(subcommand)};
  cl::opt<std::string> modulus_{"modulus", cl::desc("A public modulus to build in"),
                                cl::value_desc("N"), cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() {
  return std::make_unique<CompileCommand>();
}

} // namespace atomc::tool
