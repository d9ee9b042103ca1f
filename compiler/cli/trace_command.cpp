#include "cli/command.h"

#include "cli/bench_options.h"
#include "cli/operation_inputs.h"
#include "driver/evaluate.h"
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
  TraceCommand() : Command("trace", "Simulate power traces, and attack them") {}

  ExitStatus run() override {
    const request::Request request = options_.read(file_);
    if (isElfFile(file_) || function_.given() || arguments_.given()) {
      finish(driver::evaluateFunction(readFunction(request), readExperiment()), nullptr);
    } else {
      driver::Job job = driver::openJob(request);
      trace::Experiment experiment = readExperiment();
      if (job.schedule.isOperation())
        readInputs(experiment, job);
      else
        readBenchOperands(experiment, job.settings, {modulus_, base_, point_, exponent_, order_},
                          parameters_);
      finish(driver::evaluateSchedule(job, std::move(experiment)), &job);
    }
    return ExitStatus::Done;
  }

private:
  void finish(const trace::Study &study, const driver::Job *job) const {
    if (!folder_.empty())
      driver::writeStudy(folder_, study, job);
    if (json_)
      llvm::outs() << llvm::json::Value(trace::toJson(study)) << '\n';
    else
      trace::printReport(llvm::outs(), study);
  }

  trace::Experiment readExperiment() const {
    trace::Experiment experiment{
        .traces = static_cast<unsigned>(readCountArgument(traces_, "--traces", mostTraces)),
        .seed = seed_.naturalOf(64).value_or(1),
        .model = trace::models[request::readChoice("--model", model_, model_.ValueStr)],
        .noise = noise_,
        .alpha = alpha_,
        .loopLine = loop_.count(limits::sourceBytes),
        .profiled = profile_.count(mostTraces),
        .fresh = fresh_.count(mostTraces),
        .keepsSamples = !folder_.empty()};
    if (!(noise_ >= 0 && noise_ <= mostNoise))
      throw Error("--noise must be from 0 to a million", "it is a standard deviation, in bits");
    if (!(alpha_ > 0 && alpha_ < 1))
      throw Error("--alpha must lie between 0 and 1", "for example, --alpha 0.01");
    if (!attacks_.empty()) {
      std::array<bool, 5> chosen{};
      for (const std::string &name : attacks_)
        chosen[request::readChoice("--attacks", llvm::StringRef(name).trim().str(),
                                   "single|pairs|t-test|correlation|none")] = true;
      experiment.attacks = {chosen[0], chosen[1], chosen[2], chosen[3]};
    }
    return experiment;
  }

  void readInputs(trace::Experiment &experiment, const driver::Job &job) const {
    for (const auto *option : {&base_, &point_, &exponent_, &modulus_, &order_})
      if (option->given())
        throw Error(quote(job.schedule.name) + " is an operation, and takes no " +
                        option->spelled(),
                    "--param NAME=VALUE gives one of its inputs a value");
    experiment.inputs = driver::OperationCalls(job).readSome(readInputOptions(parameters_));
  }

  driver::TracedFunction readFunction(const request::Request &request) const {
    return readTracedFunction(
        subcommand, request, {file_, function_, arguments_}, parameters_,
        {"o", "model", "seed", "traces", "noise", "alpha", "attacks", "profile", "fresh"});
  }

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE|ELF"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Trace};
  Text folder_{subcommand, "o", "DIR", "The folder for the traces and the report"};
  Text modulus_{subcommand, "modulus", "N", "An odd modulus; by default a random one of 256 bits"};
  Text base_{subcommand, "base", "M", "The base; by default a random one for each trace"};
  Text point_{subcommand, "point", "X,Y|SEC1",
              "With --curve, the base; by default a random one for each trace"};
  Text exponent_{subcommand, "exponent", "D",
                 "The exponent; by default 32 random bits for each trace"};
  List parameters_{subcommand, "param", "NAME=VALUE",
                   "An operation's input, a wrapper's parameter, or a buffer of --args", false};
  Text order_{subcommand, "order", "N", "Short for --param order=N"};
  Text function_{subcommand, "function", "SYMBOL", "The function of an ELF file to trace"};
  Text arguments_{subcommand, "args", "LIST",
                  "Its arguments, as in 'out=public[32],key=secret[32],n=32'"};
  List attacks_{subcommand, "attacks", "LIST",
                "Some of single, pairs, t-test and correlation, or none; by default all", true};
  Text profile_{subcommand, "profile", "COUNT", "The traces that the attacks learn from"};
  Text fresh_{subcommand, "fresh", "COUNT", "The traces whose secrets they then guess"};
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
