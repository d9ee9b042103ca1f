#include "cli/command.h"

#include "cli/operands.h"
#include "driver/execute.h"
#include "emit/folder.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"
#include "trace/report.h"

namespace atomc::cli {
namespace {

constexpr unsigned mostTraces = 100'000;
constexpr double mostNoise = 1e6;

class TraceCommand : public Command {
public:
  TraceCommand()
      : Command("trace", "Simulate power traces, and compare the rounds of zero and one bits") {}

  ExitStatus run() override {
    driver::Job job = driver::openJob(options_.read(file_));
    const trace::Experiment experiment = readExperiment(job.settings);
    if (!(alpha_ > 0 && alpha_ < 1))
      throw Error("--alpha must lie between 0 and 1", "for example, --alpha 0.01");
    const trace::Recording recording = driver::recordTraces(job, experiment);
    const trace::Comparison comparison = trace::compare(recording, alpha_);
    const trace::Study study{job.schedule, job.settings, experiment, alpha_, recording, comparison};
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
    const Radix radix = radixAmong({modulus_, base_, exponent_});
    trace::Experiment experiment{
        .traces = static_cast<unsigned>(readCountArgument(traces_, "--traces", mostTraces)),
        .seed = seed_.naturalOf(64).value_or(1),
        .model = request::readChoice("--model", model_, model_.ValueStr) == 0
                     ? simulator::LeakageModel::HammingWeight
                     : simulator::LeakageModel::HammingDistance,
        .noise = noise_,
        .modulus = modulus_.natural(radix),
        .base = base_.natural(radix),
        .exponent = exponent_.natural(radix)};
    if (loop_.given())
      experiment.loopLine = *loop_.count(limits::sourceBytes);
    if (!(noise_ >= 0 && noise_ <= mostNoise))
      throw Error("--noise must be from 0 to a million", "it is a standard deviation, in bits");
    if (experiment.modulus && *experiment.modulus % 2 == 0)
      throw Error("the modulus is even", "give an odd one, or leave --modulus out");
    checkBaseOptions(settings.curve.get(), modulus_, base_, point_);
    if (settings.curve && point_.given())
      experiment.base = readPoint(point_, *settings.curve);
    return experiment;
  }

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Trace};
  Text folder_{subcommand, "o", "DIR", "The folder for the traces and the plot"};
  Text modulus_{subcommand, "modulus", "N", "An odd modulus; by default a random one of 256 bits"};
  Text base_{subcommand, "base", "M", "The base; by default a random one for each trace"};
  Text point_{subcommand, "point", "X,Y|SEC1",
              "With --curve, the base; by default a random one for each trace"};
  Text exponent_{subcommand, "exponent", "D",
                 "The exponent; by default 32 random bits for each trace"};
  Text model_{subcommand, "model", "weight|distance",
              "Hamming weight (the default) or Hamming distance", "weight"};
  Text seed_{subcommand, "seed", "S", "Decides the random inputs and the noise; 1 by default"};
  Text traces_{subcommand, "traces", "COUNT", "How many to record; 20 by default", "20"};
  Text loop_{subcommand, "loop", "LINE", "The line of the loop whose rounds are compared"};
  Real noise_{subcommand, "noise", "SIGMA", "The noise's standard deviation in bits; 2 by default",
              2};
  Real alpha_{subcommand, "alpha", "P", "The chance of a false finding; 0.01 by default", 0.01};
  Switch json_{subcommand, "json", "", "Print the report as JSON"};
};

} // namespace

std::unique_ptr<Command> makeTraceCommand() {
  return std::make_unique<TraceCommand>();
}

} // namespace atomc::cli
