#include "driver/evaluate.h"

#include "check/audit.h"
#include "driver/base_choice.h"
#include "driver/curve_choice.h"
#include "driver/parameters.h"
#include "emit/folder.h"
#include "emit/manifest.h"
#include "emit/operation_code.h"
#include "ir/call_graph.h"
#include "machine/image.h"
#include "run/loader.h"
#include "support/number.h"
#include "support/prime.h"
#include "support/wording.h"
#include "trace/files.h"
#include "trace/image_device.h"
#include "trace/operation_device.h"
#include "trace/report.h"
#include "trace/schedule_device.h"

namespace atomc::driver {
namespace {

/// The sizes of a trace whose inputs are all random.
constexpr unsigned defaultModulusBits = 256, defaultRandomBits = 32;

constexpr const char *studyName = "trace";

void requireSimulator(const target::Target &chosen) {
  if (chosen.microcontroller)
    return run::Loader::checkTools(chosen);
  std::string names;
  for (const target::Target &target : target::allTargets())
    if (target.microcontroller)
      names += (names.empty() ? "" : ", ") + target.name;
  throw Error("traces and faults come from a simulator, and the target " + quote(chosen.name) +
                  " has none",
              "add --target with one of " + names);
}

/// Sets a size that no option gave, from the number that must fit it or else by default.
void settleSize(unsigned &bits, const std::optional<mpz_class> &number, unsigned otherwise,
                const std::string &what, const std::string &option) {
  if (bits == 0)
    bits = number ? std::max(bitLength(*number), 1U) : otherwise;
  if (number && bitLength(*number) > bits)
    throw Error(what + " has " + std::to_string(bitLength(*number)) +
                    " bits, and the code is for " + std::to_string(bits),
                "raise " + option);
}

void settleSizes(Job &job, const trace::Experiment &experiment) {
  emit::Settings &settings = job.settings;
  // A full scalar is traced in the code that `compile` writes. The default stays a short one, since
  // the attacks take minutes on whole multiplications.
  if (settings.curve && settings.exponentBits == 0 && experiment.exponent &&
      bitLength(*experiment.exponent) > defaultRandomBits)
    settings.exponentBits =
        exponentBitsFor(*experiment.exponent, job.schedule, settings.curve->curve);
  settleSize(settings.modulusBits, experiment.modulus, defaultModulusBits, "the modulus", "--bits");
  if (!settings.curve)
    settleSize(settings.modulusBits, experiment.base, defaultModulusBits, "the base", "--bits");
  settleSize(settings.exponentBits, experiment.exponent, defaultRandomBits, "the exponent",
             "--exponent-bits");
  checkModulusBits(settings.modulusBits, "the modulus");
  checkExponentBits(settings.exponentBits, "the exponent");
}

/// A random modulus is a prime if the order of its units is needed.
void settleOperands(emit::Settings &settings, trace::Experiment &experiment) {
  std::optional<mpz_class> *order = nullptr;
  for (auto [parameter, value] : llvm::zip_equal(settings.parameters, experiment.parameters))
    if (!value && !parameter.isElement && parameter.name == "order")
      order = &value;
  if (!settings.curve && !experiment.modulus) {
    const unsigned bits = settings.modulusBits;
    trace::Chance chance(experiment.seed, trace::Chance::Use::Setup);
    do
      experiment.modulus = chance.bits(bits) | mpz_class(1) << (bits - 1) | 1;
    while (order && bits > 1 && !passesAsPrime(*experiment.modulus));
  }
  if (order && experiment.modulus && passesAsPrime(*experiment.modulus))
    *order = *experiment.modulus - 1;

  run::Operands operands;
  for (const auto &[parameter, value] :
       llvm::zip_equal(settings.parameters, experiment.parameters)) {
    if (!value && !parameter.isElement)
      refuseMissing(parameter);
    operands.parameters.push_back(value.value_or(0));
  }
  for (auto [parameter, bits] :
       llvm::zip_equal(settings.parameters, parameterBitsFor(operands, settings)))
    parameter.bits = bits;
}

/// Without one from the options, it is a curve's generator, or a random unit.
void settleFixedBase(Job &job, trace::Experiment &experiment) {
  const mpz_class modulus = experiment.modulus.value_or(0);
  if (const auto &curve = job.settings.curve; curve && !experiment.base)
    experiment.base = curve->pack(curve->curve.generator);
  if (!experiment.base) {
    // The modulus may be the first draw.
    trace::Chance chance(experiment.seed, trace::Chance::Use::Setup);
    do
      experiment.base = chance.bits(2 * bitLength(modulus) + 32) % modulus;
    while (gcd(*experiment.base, modulus) != 1);
  }
  buildBaseIn(job.schedule, job.settings, *experiment.base, modulus);
}

} // namespace

const target::Target &chipFor(const TracedFunction &traced) {
  const machine::Image image = machine::readImage(traced.path, machine::Demand::KnownCore);
  if (traced.target && !traced.target->microcontroller)
    requireSimulator(*traced.target);
  if (traced.target)
    return *traced.target;
  for (const target::Target &target : target::allTargets())
    if (target.microcontroller && target.core == image.architecture->core)
      return target;
  throw Error("no simulated chip has the core that '" + traced.path + "' was built for",
              "choose a chip that can run it with --target");
}

std::vector<trace::Argument> argumentsOf(const TracedFunction &traced, const target::Target &chip) {
  using enum audit::Argument::Kind;
  std::vector<trace::Argument> arguments;
  for (const auto &[kind, name, number] : audit::parseArguments(traced.arguments)) {
    const bool isBuffer = kind == SecretBuffer || kind == PublicBuffer;
    if (isBuffer && (number == 0 || number > chip.microcontroller->ramBytes))
      throw Error("the buffer " + quote(name) + " needs a size that fits the RAM",
                  "give its bytes, as in " + name +
                      (kind == SecretBuffer ? "=secret[32]" : "=public[32]"));
    arguments.push_back({name, kind == SecretBuffer || kind == SecretValue, isBuffer ? number : 0,
                         kind == PublicValue ? std::optional<mpz_class>(number) : std::nullopt});
  }
  for (const auto &[name, value] : traced.values) {
    const auto found = std::ranges::find(arguments, name, &trace::Argument::name);
    if (found == arguments.end() || found->bytes == 0)
      throw Error("--args lists no buffer " + quote(name), "--param gives the bytes of a buffer");
    if (bitLength(value) > 8 * found->bytes)
      throw Error("the value of " + quote(name) + " has more than " +
                      countOf(found->bytes, "byte", "bytes"),
                  "raise its size in --args");
    found->value = value;
  }
  return arguments;
}

void chooseBenchForm(emit::Settings &settings) {
  requireSimulator(*settings.target);
  settings.name = studyName;
  // Assembly is the same code, and says which line of the schedule each instruction is for.
  if (settings.form != emit::Form::C)
    settings.form = emit::Form::Assembly;
}

void prepareBench(Job &job, trace::Experiment &experiment) {
  emit::Settings &settings = job.settings;
  chooseBenchForm(settings);
  settleSizes(job, experiment);
  job.arithmetic.applyToRun(job.schedule, settings, experiment.modulus);
  settleOperands(settings, experiment);
  if (settings.fixedBase) {
    settleFixedBase(job, experiment);
    // The fresh forms follow a modulus that is built in.
    job.arithmetic.applyToRun(job.schedule, settings, experiment.modulus);
  }
  admit(job);
}

trace::Study evaluateSchedule(Job &job, trace::Experiment experiment) {
  const emit::Settings &settings = job.settings;
  const bool isOperation = job.schedule.isOperation();
  if (isOperation && std::ranges::count(job.schedule.operation->inputs, ir::Buffer::Secrecy::Key,
                                        &ir::Buffer::secrecy) == 0)
    throw Error(job.schedule.where,
                quote(job.schedule.name) + " has no key for the attacks to find",
                "only an input that is marked 'secret' is a key");
  if (!isOperation &&
      ir::anyFunction(job.schedule, [](const ir::Schedule &each) { return each.pairs() > 1; }))
    throw Error(job.schedule.where,
                "the attacks follow one exponent, and " + quote(job.schedule.name) +
                    " works on several",
                "'atomc compile' for a microcontroller audits the code for each of them");
  if (isOperation) {
    chooseBenchForm(job.settings);
    admit(job);
  } else {
    prepareBench(job, experiment);
  }
  const auto open = isOperation ? trace::openOperation : trace::openSchedule;
  trace::Study study = trace::conduct(*open(job.schedule, settings, experiment), experiment);
  study.protection = settings.protect == request::Protection::Power ? "power" : "flow";
  return study;
}

trace::Study evaluateFunction(const TracedFunction &traced, const trace::Experiment &experiment) {
  const target::Target &chip = chipFor(traced);
  return trace::conduct(
      *trace::openImage(traced.path, chip, traced.function, argumentsOf(traced, chip)), experiment);
}

void writeStudy(const std::string &folder, const trace::Study &study, const Job *job) {
  emit::Package package{.files = trace::makeFiles(study)};
  llvm::json::Object report{{"interface", nullptr}, {"trace", trace::toJson(study)}};
  if (job)
    package.settings = job->settings;
  if (job && job->schedule.isOperation())
    package.interface.entryPoints = {
        {studyName, emit::signatureOf(emit::planOf(job->schedule, job->settings))}};
  package.files.push_back(job ? emit::makeManifest(job->schedule, package, std::move(report))
                              : emit::listFiles(studyName, package.files, std::move(report)));
  emit::replaceFiles(folder, package.files);
}

} // namespace atomc::driver
