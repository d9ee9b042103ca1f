#include "cli/command.h"

#include "analysis/steady.h"
#include "driver/schedule_input.h"
#include "support/files.h"
#include "support/wording.h"
#include "transform/atomize.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <filesystem>

namespace atomc::cli {
namespace {

ir::Property readResistance(const std::string &name) {
  std::vector<std::string> known;
  for (const ir::Property property : {ir::Property::SquareDistinguisher, ir::Property::SafeErrors})
    if (known.emplace_back(nameOf(property)) == name)
      return property;
  throw Error("--resist does not know " + quote(name),
              suggestName(name, known, "it takes " + llvm::join(known, " and ")));
}

bool isName(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text[0]) &&
         llvm::all_of(text, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
}

/// The operations are counted in the schedule as it is written, unless it bounds k.
std::string describeCost(const transform::Atomized &result,
                         const transform::AtomizeOptions &options) {
  using analysis::Measure;
  std::string text;
  llvm::raw_string_ostream out(text);
  try {
    const Deadline deadline(options.timeoutSeconds);
    const eval::Flow flow(result.schedule);
    const analysis::Counts counts =
        analysis::costPerBit(automaton::buildAutomaton(flow, deadline), options.weights, deadline)
            .expected;
    const double cost = result.isEstimate ? options.weights.serial(counts).get_d() : result.cost;
    out << llvm::format("%.3f", cost + 1e-6) << " a bit: " << counts[Measure::Square].get_str()
        << " S + " << counts[Measure::Multiply].get_str() << " M in "
        << counts[Measure::Steps].get_str() << " steps and " << counts[Measure::Rounds].get_str()
        << " rounds";
    return text;
  } catch (const GaveUp &) {
    out << llvm::format(result.isEstimate ? "about %.2f" : "%.3f", result.cost + 1e-6) << " a bit"
        << (result.isEstimate ? " in its atomic loop" : "");
    return text;
  }
}

void printSummary(const transform::Atomized &result, const transform::AtomizeOptions &options) {
  const ir::Schedule &schedule = result.schedule;
  std::string proved = "safe, correct, uniform";
  for (const ir::Resistance &resistance : schedule.resists)
    proved += std::string(", ") + nameOf(resistance.property);
  const std::string searched =
      countOf(result.patternsSearched, "pattern", "patterns") + " searched";
  const auto line = [](const char *label, const std::string &text) {
    llvm::outs() << "  " << llvm::left_justify(label, 11) << text << '\n';
  };
  llvm::outs() << schedule.name << '\n';
  line("pattern", result.pattern);
  line("cost", describeCost(result, options));
  line("registers", std::to_string(analysis::countRegisters(schedule)));
  line("rows", std::to_string(result.rows));
  line("proved", proved + (schedule.leaksRounds ? "; the number of rounds leaks" : ""));
  line("search", result.shortfall.empty()
                     ? "optimal among the " + searched
                     : "best found among the " + searched + ": " + result.shortfall);
}

class AtomizeCommand : public Command {
public:
  AtomizeCommand() : Command("atomize", "Rewrite a branching schedule as one atomic pattern") {}

  ExitStatus run() override {
    checkFiles();
    const request::Request request = options_.read();
    transform::AtomizeOptions options{.weights = analysis::Weights::parse(cost_),
                                      .timeoutSeconds = request.timeoutSeconds};
    for (const std::string &name : resists_)
      options.resists.insert(readResistance(name));
    if (name_.given() && !isName(name_))
      throw Error("--name cannot be " + quote(name_),
                  "a name is made of letters, digits and '_', and starts with no digit");
    if (!quiet_)
      options.progress = [](const std::string &line) {
        llvm::errs() << "atomize: " << line << '\n';
      };

    const ir::Schedule source = driver::loadSources({file_}, request).schedule();
    driver::refuseOperation(source, "atomize");
    options.name = name_.empty() ? source.name + "_atomic" : name_;
    const transform::Atomized result = transform::atomize(source, options);
    if (output_ == "-") {
      llvm::outs() << result.text;
    } else {
      writeFile(output_, result.text);
      printSummary(result, options);
    }
    return ExitStatus::Done;
  }

private:
  void checkFiles() const {
    if (file_.empty())
      throw Error("no schedule given",
                  "name a file or a library schedule: atomc atomize FILE -o OUT.sched");
    if (output_.empty())
      throw Error("no output file given", "name it with -o OUT.sched, or print it with -o -");
    if (std::error_code absent;
        std::filesystem::equivalent(file_.getValue(), output_.getValue(), absent))
      throw Error("the output would replace the source " + quote(file_), "give -o another file");
  }

  cl::opt<std::string> file_{cl::Positional, cl::desc("FILE"), cl::sub(subcommand)};
  RequestOptions options_{subcommand, request::Atomize};
  Text output_{subcommand, "o", "OUT.sched", "The file to write, or - for standard output"};
  List resists_{subcommand, "resist", "PROPERTY,...", "square_distinguisher, safe_errors, or both",
                true};
  Text cost_{subcommand, "cost", "M=1,S=0.8,A=0.05", "The weights of the operations"};
  Text name_{subcommand, "name", "NAME", "The new schedule's name (default NAME_atomic)"};
  Switch quiet_{subcommand, "quiet", "", "Show no progress"};
};

} // namespace

std::unique_ptr<Command> makeAtomizeCommand() {
  return std::make_unique<AtomizeCommand>();
}

} // namespace atomc::cli
