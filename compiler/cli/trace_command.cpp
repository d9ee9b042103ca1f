#include "cli/trace_command.h"

#include "driver/job.h"
#include "emit/folder.h"
#include "run/loader.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"
#include "trace/report.h"

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

constexpr unsigned defaultModulusBits = 256, defaultRandomBits = 32;
constexpr unsigned mostTraces = 100'000;
constexpr double mostNoise = 1e6;

void requireSimulator(const target::Target &chosen) {
  if (chosen.microcontroller)
    return run::Loader::checkTools(chosen);
  std::string names;
  for (const target::Target &target : target::allTargets())
    if (target.microcontroller)
      names += (names.empty() ? "" : ", ") + target.name;
  throw Error("a trace comes from a simulator, and the target " + quote(chosen.name) + " has none",
              "add --target with one of " + names);
}

std::optional<mpz_class> readNumber(const cl::opt<std::string> &option,
                                    Radix radix = Radix::Unstated) {
  if (option.getNumOccurrences() == 0)
    return std::nullopt;
  return readNaturalArgument(option, "--" + option.ArgStr.str(), radix);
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
  // twenty whole multiplications on a small chip are more samples than a recording holds.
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

class TraceCommand : public Command {
public:
  TraceCommand()
      : Command("trace", "Simulate power traces, and compare the rounds of zero and one bits") {}

  ExitStatus run() override {
    Job job = options_.read();
    const trace::Experiment experiment = readExperiment(job.settings);
    if (!(alpha_ > 0 && alpha_ < 1))
      throw Error("--alpha must lie between 0 and 1", "for example, --alpha 0.01");
    emit::Settings &settings = job.settings;
    requireSimulator(*settings.target);
    settings.name = "trace";
    if (settings.form == emit::Form::Llvm)
      settings.form = emit::Form::Object;
    settleSizes(job, experiment);
    options_.arithmetic().applyToRun(job.schedule, settings, experiment.modulus);
    options_.admit(job);

    const trace::Recording recording = trace::record(job.schedule, settings, experiment);
    const trace::Comparison comparison = trace::compare(recording, alpha_);
    const trace::Study study{job.schedule, settings, experiment, alpha_, recording, comparison};
    if (!folder_.empty())
      emit::replaceFiles(folder_.getValue(), trace::makeFiles(study));
    if (json_)
      llvm::outs() << llvm::json::Value(trace::toJson(study)) << '\n';
    else
      trace::printReport(llvm::outs(), study);
    return ExitStatus::Done;
  }

private:
  trace::Experiment readExperiment(const emit::Settings &settings) const {
    using simulator::LeakageModel;
    const mpz_class seed = readNumber(seed_).value_or(1);
    const Radix radix = radixAmong({modulus_, base_, exponent_});
    trace::Experiment experiment{
        .traces = static_cast<unsigned>(readCountArgument(traces_, "--traces", mostTraces)),
        .seed = seed.get_ui(),
        .model = model_ == "weight" ? LeakageModel::HammingWeight : LeakageModel::HammingDistance,
        .noise = noise_,
        .modulus = readNumber(modulus_, radix),
        .base = readNumber(base_, radix),
        .exponent = readNumber(exponent_, radix)};
    if (loop_.getNumOccurrences() > 0)
      experiment.loopLine = readCountArgument(loop_, "--loop", limits::sourceBytes);
    if (model_ != trace::nameOf(experiment.model))
      throw Error("--model cannot be " + quote(model_), "the choices are weight, distance");
    if (!(noise_ >= 0 && noise_ <= mostNoise))
      throw Error("--noise must be from 0 to a million", "it is a standard deviation, in bits");
    if (bitLength(seed) > 64)
      throw Error("--seed has more than 64 bits", "use a smaller number");
    if (experiment.modulus && *experiment.modulus % 2 == 0)
      throw Error("the modulus is even", "give an odd one, or leave --modulus out");
    checkBaseOptions(settings.curve.get(), modulus_, base_, point_);
    if (settings.curve && point_.getNumOccurrences() > 0)
      experiment.base = packChecked(*settings.curve, readPoint(point_, settings.curve->curve));
    return experiment;
  }

  using Text = cl::opt<std::string>;

  CodeOptions options_{subcommand};
  Text folder_{"o", cl::desc("The folder for the traces and the plot"), cl::value_desc("DIR"),
               cl::sub(subcommand)};
  Text modulus_{"modulus", cl::desc("An odd modulus; by default a random one of 256 bits"),
                cl::value_desc("N"), cl::sub(subcommand)};
  Text base_{"base", cl::desc("The base; by default a random one for each trace"),
             cl::value_desc("M"), cl::sub(subcommand)};
  Text point_{"point", cl::desc("With --curve, the base; by default a random one for each trace"),
              cl::value_desc("X,Y|SEC1"), cl::sub(subcommand)};
  Text exponent_{"exponent", cl::desc("The exponent; by default 32 random bits for each trace"),
                 cl::value_desc("D"), cl::sub(subcommand)};
  Text model_{"model", cl::desc("Hamming weight (the default) or Hamming distance"),
              cl::value_desc("weight|distance"), cl::init("weight"), cl::sub(subcommand)};
  Text seed_{"seed", cl::desc("Decides the random inputs and the noise; 1 by default"),
             cl::value_desc("S"), cl::sub(subcommand)};
  Text traces_{"traces", cl::desc("How many to record; 20 by default"), cl::value_desc("COUNT"),
               cl::init("20"), cl::sub(subcommand)};
  Text loop_{"loop", cl::desc("The line of the loop whose rounds are compared"),
             cl::value_desc("LINE"), cl::sub(subcommand)};
  cl::opt<double> noise_{"noise", cl::desc("The noise's standard deviation in bits; 2 by default"),
                         cl::value_desc("SIGMA"), cl::init(2), cl::sub(subcommand)};
  cl::opt<double> alpha_{"alpha", cl::desc("The chance of a false finding; 0.01 by default"),
                         cl::value_desc("P"), cl::init(0.01), cl::sub(subcommand)};
  cl::opt<bool> json_{"json", cl::desc("Print the report as JSON"), cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeTraceCommand() {
  return std::make_unique<TraceCommand>();
}

} // namespace atomc::tool
