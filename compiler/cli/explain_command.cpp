#include "cli/explain_command.h"

#include "analysis/report.h"
#include "driver/curve_choice.h"
#include "driver/pad_option.h"
#include "driver/parameters.h"
#include "driver/queue_options.h"
#include "driver/schedule_input.h"
#include "driver/timeout_option.h"
#include "support/files.h"
#include "support/limits.h"

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;

class ExplainCommand : public Command {
public:
  ExplainCommand() : Command("explain", "Show a schedule's states, cost and leak") {}

  ExitStatus run() override {
    if (files_.empty())
      throw Error("no schedule given", "name a file or a library schedule: atomc explain FILE");
    analysis::ReportOptions options{.weights = analysis::Weights::parse(cost_),
                                    .timeoutSeconds = timeout_.seconds(),
                                    .queues = queues_.read(timeout_.seconds())};
    options.parameterBits = parameterSizes_.given();
    std::vector<ir::Schedule> schedules = input_.loadAll(files_);
    for (ir::Schedule &schedule : schedules)
      schedule =
          pad_.apply(curve_.specialise(schedule, input_.definitions()), options.timeoutSeconds);
    std::vector<std::shared_ptr<const arithmetic::Pairing>> pairings;
    pairings.reserve(schedules.size());
    for (const ir::Schedule &schedule : schedules)
      pairings.push_back(schedule.points && !curve_.given()
                             ? nullptr
                             : curve_.load(schedule, options.timeoutSeconds, false));
    if (exponentBits_.getNumOccurrences() > 0)
      options.k = readCountArgument(exponentBits_, "--exponent-bits", limits::exponentBits);
    else if (pairings.front())
      options.k = defaultExponentBits(schedules.front(), pairings.front()->curve);

    std::vector<analysis::Report> reports;
    reports.reserve(schedules.size());
    for (const auto &[schedule, pairing] : llvm::zip(schedules, pairings)) {
      options.curve = pairing;
      reports.push_back(analysis::explain(schedule, options));
    }

    if (html_.getNumOccurrences() > 0)
      writeFile(html_, renderHtml(reports, options));
    if (json_)
      for (const analysis::Report &report : reports)
        llvm::outs() << renderJson(report, options);
    else if (html_.getNumOccurrences() == 0)
      llvm::outs() << renderText(reports, options);
    return ExitStatus::Done;
  }

private:
  cl::list<std::string> files_{cl::Positional, cl::desc("FILE..."), cl::sub(subcommand)};
  ScheduleInput input_{subcommand};
  TimeoutOption timeout_{subcommand};
  PadOption pad_{subcommand};
  ParameterSizeOptions parameterSizes_{subcommand};
  CurveOption curve_{subcommand};
  QueueOptions queues_{subcommand};
  cl::opt<bool> json_{"json", cl::desc("Print one JSON object for each schedule"),
                      cl::sub(subcommand)};
  cl::opt<std::string> html_{"html", cl::desc("Write one self-contained page"),
                             cl::value_desc("OUT"), cl::sub(subcommand)};
  cl::opt<std::string> cost_{"cost", cl::desc("The weights of the operations"),
                             cl::value_desc("M=1,S=0.8,A=0.05"), cl::sub(subcommand)};
  cl::opt<std::string> exponentBits_{
      "exponent-bits", cl::desc("The k for leaks, queues and totals (default 2048, or a curve's)"),
      cl::value_desc("K"), cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeExplainCommand() {
  return std::make_unique<ExplainCommand>();
}

} // namespace atomc::tool
