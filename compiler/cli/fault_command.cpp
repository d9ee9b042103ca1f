#include "cli/command.h"

#include "cli/bench_options.h"
#include "cli/operation_inputs.h"
#include "driver/curve_choice.h"
#include "driver/fault_subject.h"
#include "fault/report.h"
#include "run/simulated.h"
#include "support/wording.h"

#include <llvm/Support/Process.h>

#include <limits>

namespace atomc::cli {
namespace {

/// One line of a terminal, which is rewritten when its text changes.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine() { show(""); }

  void show(std::string text) {
    if (text != shown_)
      llvm::errs() << "\r\033[K" << text;
    shown_ = std::move(text);
  }

private:
  std::string shown_;
};

class FaultCommand : public Command {
public:
  FaultCommand() : Command("fault", "Skip or corrupt each instruction, and sort the results") {}

  ExitStatus run() override {
    const request::Request request = options_.read(file_);
    const fault::Plan plan = readPlan();
    if (isElfFile(file_) || function_.given() || arguments_.given())
      return attack(readFunction(request, plan.seed), plan);
    if (!outputs_.empty() || success_.given())
      throw Error("--output and --success are for an ELF file",
                  "atomc knows the result and the status of its own code");
    driver::Job job = driver::openJob(request);
    if (job.schedule.isOperation()) {
      for (const Text *option : {&base_, &point_, &exponent_, &modulus_, &order_})
        if (option->given())
          throw Error(quote(job.schedule.name) + " is an operation, and takes no " +
                          option->spelled(),
                      "give any of its inputs as --param NAME=VALUE");
      return attack(driver::subjectOfOperation(job, readInputOptions(parameters_), plan.seed),
                    plan);
    }
    trace::Experiment experiment{.seed = plan.seed};
    readBenchOperands(experiment, job.settings, {modulus_, base_, point_, exponent_, order_},
                      parameters_);
    return attack(driver::subjectOfSchedule(job, std::move(experiment)), plan);
  }

private:
  ExitStatus attack(const fault::Subject &subject, fault::Plan plan) const {
    const fault::Campaign campaign = [&] {
      ProgressLine line;
      if (llvm::sys::Process::StandardErrIsDisplayed())
        plan.onProgress = [&](const char *stage, std::size_t done, std::size_t all) {
          line.show(std::string(stage) + ": " + std::to_string(100 * done / all) + "% of " +
                    std::to_string(all));
        };
      return run::translatingFaults([&] { return fault::conduct(subject, plan); });
    }();
    if (json_)
      llvm::outs() << llvm::json::Value(fault::toJson(subject, campaign)) << '\n';
    else
      fault::printReport(llvm::outs(), subject, campaign);
    return campaign.findsHarm() ? ExitStatus::Failed : ExitStatus::Done;
  }

  fault::Plan readPlan() const {
    constexpr unsigned most = std::numeric_limits<unsigned>::max();
    return {.model =
                static_cast<fault::Model>(request::readChoice("--model", model_, model_.ValueStr)),
            .seed = seed_.naturalOf(64).value_or(1),
            .sample = sample_.getValue() == "all" ? most : sample_.count(most),
            .replay = replay_.count(most)};
  }

  fault::Subject readFunction(const request::Request &request, std::uint64_t seed) const {
    const driver::TracedFunction traced = readTracedFunction(
        subcommand, request, {file_, function_, arguments_}, parameters_,
        {"modulus", "curve", "output", "success", "model", "seed", "sample", "replay"});
    driver::ResultMeaning meaning{.outputs = {outputs_.begin(), outputs_.end()},
                                  .curve = driver::curveOf(request)};
    if (modulus_.given())
      meaning.modulus = modulus_;
    if (success_.given() && llvm::StringRef(success_).getAsInteger(
                                success_.starts_with("0x") ? 0 : 10, meaning.success.emplace()))
      throw Error("--success must be an integer", "give what the function returns, such as 1");
    return driver::subjectOfFunction(traced, meaning, seed);
  }

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE|ELF"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Trace};
  Text model_{subcommand, "model", "skip|flip",
              "Skip an instruction (the default), or flip a bit in what it writes", "skip"};
  Text sample_{subcommand, "sample", "COUNT|all",
               "How many faults to try; by default all, if that takes only minutes"};
  Text replay_{subcommand, "replay", "NUMBER", "Show only the fault in that instruction"};
  Text seed_{subcommand, "seed", "S", "Decides the random inputs and the sample; 1 by default"};
  Text modulus_{subcommand, "modulus", "N",
                "An odd modulus, by default a random one; for an ELF file, N or its buffer"};
  Text base_{subcommand, "base", "M", "The base; by default a random one"};
  Text point_{subcommand, "point", "X,Y|SEC1", "With --curve, the base; by default a random one"};
  Text exponent_{subcommand, "exponent", "D",
                 "The exponent; by default 32 random bits, or a curve's whole scalar"};
  List parameters_{subcommand, "param", "NAME=VALUE",
                   "An input or a further parameter, or the bytes of a buffer in --args", false};
  Text order_{subcommand, "order", "N", "Short for --param order=N"};
  Text function_{subcommand, "function", "SYMBOL", "The function of an ELF file to attack"};
  Text arguments_{subcommand, "args", "LIST",
                  "Its arguments, as in 'out=public[32],key=secret[32],n=32'"};
  List outputs_{subcommand, "output", "NAME,...",
                "The buffers that hold its result; by default those that it changes", true};
  Text success_{subcommand, "success", "VALUE", "What it returns if all is well; by default 0"};
  Switch json_{subcommand, "json", "", "Print the report as JSON"};
};

} // namespace

std::unique_ptr<Command> makeFaultCommand() {
  return std::make_unique<FaultCommand>();
}

} // namespace atomc::cli
