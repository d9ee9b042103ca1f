#include "cli/command.h"

#include "check/waivers.h"
#include "driver/called_code.h"
#include "driver/delivery_audit.h"
#include "driver/proof_files.h"
#include "support/wording.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace atomc::cli {
namespace {

/// Generated code branches on the inputs that its header calls public.
bool isBranchOfGeneratedCode(const audit::Finding &finding) {
  const auto isWorker = [](llvm::StringRef name) { return name.ends_with("_run_schedule"); };
  return finding.kind == audit::Finding::Kind::Branch &&
         (isWorker(finding.function) || llvm::any_of(finding.callers, isWorker));
}

class AuditCommand : public Command {
public:
  AuditCommand() : Command("audit", "Check machine code for leaks, and prove it right") {}

  ExitStatus run() override {
    if (memory_.given() && memory_ != "masked" && memory_ != "indexed")
      throw Error("there is no memory mode " + quote(memory_), "the modes are masked and indexed");
    if (returns_.naturalOf(32) > audit::maxResultBytes)
      throw Error("a result in registers has at most 8 bytes", "");
    if (json_ && printWaivers_)
      throw Error("--json and --print-waivers exclude each other", "both write standard output");
    if (waiverFile_.given())
      waivers_ = audit::readWaivers(waiverFile_);
    std::vector<audit::Report> reports;
    if (llvm::sys::fs::is_directory(input_))
      reports = auditFolder();
    else
      reports.push_back(audit::auditImage(input_, imageRequest()));

    warnOfUnusedWaivers(reports);
    ExitStatus status = ExitStatus::Done;
    for (const audit::Report &report : reports) {
      if (json_)
        llvm::outs() << audit::toJson(report) << '\n';
      else
        printFindings(report);
      if (!json_ && !printWaivers_)
        printSummary(report);
      if (status != ExitStatus::Failed && report.status() != ExitStatus::Done)
        status = report.status();
    }
    if (printWaivers_)
      printWaivers(reports);
    return status;
  }

private:
  audit::Request imageRequest() const {
    if (proof_.given())
      throw Error("--proof is for a folder", "only a manifest says what the code should compute");
    if (function_.empty() && llvm::sys::fs::exists(input_))
      throw Error("which function of '" + input_ + "' is to be audited?",
                  "name it with --function SYMBOL");
    const audit::Call call{.function = function_,
                           .arguments = audit::parseArguments(arguments_),
                           .moreArguments = true};
    std::optional<std::vector<std::string>> calls;
    if (!calls_.empty()) {
      calls.emplace(calls_.begin(), calls_.end());
      std::erase(*calls, "none");
    }
    audit::Request request = driver::requestForImage(input_, function_, calls);
    request.scenarios = {{call}};
    applyOptions(request);
    return request;
  }

  std::vector<audit::Report> auditFolder() const {
    if (!calls_.empty())
      throw Error("--calls is for an ELF file", "a folder's manifest lists its own functions");
    if (arguments_.given())
      throw Error("--args is for an ELF file", "a folder's manifest lists the arguments");
    std::vector<audit::Report> reports;
    for (driver::Delivery &delivery : driver::readDeliveries(input_)) {
      if (!narrowToFunction(delivery.request.scenarios))
        continue;
      applyOptions(delivery.request);
      reports.push_back(
          driver::auditDelivery(input_.getValue(), delivery, options_.read().timeoutSeconds));
      if (proof_.given() && delivery.specification)
        keepProof(delivery.specification->name, *reports.back().correctness);
    }
    if (reports.empty())
      throw Error("no manifest in '" + input_ + "' lists the function " + quote(function_),
                  "link the folder, and audit the ELF file to reach any function");
    return reports;
  }

  void keepProof(const std::string &name, const audit::exact::Correctness &correctness) const {
    std::vector<verify::Obligation> obligations;
    obligations.reserve(correctness.scripts.size());
    for (const auto &[part, script] : correctness.scripts)
      obligations.push_back({part, script});
    driver::writeProofFiles(proof_.getValue(), name, obligations);
  }

  /// Keeps the calls up to --function. Tells whether any is left.
  bool narrowToFunction(std::vector<audit::Scenario> &scenarios) const {
    if (function_.empty())
      return true;
    for (audit::Scenario &scenario : scenarios)
      while (!scenario.empty() && scenario.back().function != function_)
        scenario.pop_back();
    std::erase_if(scenarios, [](const audit::Scenario &scenario) { return scenario.empty(); });
    return !scenarios.empty();
  }

  void applyOptions(audit::Request &request) const {
    if (memory_.given())
      request.secretAddresses = memory_ == "indexed";
    const auto choose = [&](std::vector<std::string> &helpers, const Text &option,
                            const char *suffix) {
      if (option == "none") {
        helpers.clear();
      } else if (option.given()) {
        std::erase(helpers, driver::generatedName(function_) + suffix);
        helpers.push_back(request.requiredFunctions.emplace_back(option));
      }
    };
    choose(request.declassifiers, declassify_, "_declassify");
    choose(request.locators, locate_, "_locate");
    request.waivers = waivers_;
    // Else the first waivers would bring further findings to light.
    request.followsEveryBranch = printWaivers_;
    request.stepLimit = maxSteps_.naturalOf(64).value_or(request.stepLimit);
    const std::optional<std::uint32_t> maxStack = maxStack_.naturalOf(32);
    const std::optional<std::uint32_t> resultBytes = returns_.naturalOf(32);
    request.checkLeftovers = !allowLeftovers_;
    request.secretSymbols = {secret_.begin(), secret_.end()};
    request.publicSymbols = {public_.begin(), public_.end()};
    for (audit::Scenario &scenario : request.scenarios)
      for (audit::Call &call : scenario) {
        if (maxStack)
          call.claimedStackBytes = std::min(*maxStack, call.claimedStackBytes.value_or(*maxStack));
        if (resultBytes)
          call.resultBytes = resultBytes;
      }
  }

  /// Whether the secret is an argument of this kind that --args does not list, such as a length.
  bool blamesGuess(const audit::Report &result, const audit::Finding &finding,
                   audit::Argument::Kind kind) const {
    const auto &arguments = result.functions.front().arguments;
    return llvm::any_of(llvm::drop_begin(arguments, audit::parseArguments(arguments_).size()),
                        [&](const audit::Argument &argument) {
                          return argument.kind == kind && argument.name.starts_with("argument ") &&
                                 llvm::is_contained(finding.secrets, argument.name);
                        });
  }

  void warnOfUnusedWaivers(const std::vector<audit::Report> &reports) const {
    for (const auto &[index, waiver] : llvm::enumerate(waivers_)) {
      const auto uses = [position = index](const audit::Report &result) {
        return std::ranges::count(result.waived, position, &audit::Finding::waiver) != 0;
      };
      if (llvm::none_of(reports, uses))
        report(Diagnostic{.message = "waiver " + std::to_string(index + 1) + " of '" + waiverFile_ +
                                     "', for " + quote(audit::nameOf(waiver.kind)) + " in " +
                                     quote(waiver.function) + ", waives nothing",
                          .hint = "remove it if its finding is gone, or has an earlier waiver",
                          .severity = Severity::Warning});
    }
  }

  void printWaivers(const std::vector<audit::Report> &reports) const {
    std::vector<audit::Waiver> waivers = waivers_;
    for (const audit::Report &result : reports)
      for (const audit::Finding &finding :
           llvm::concat<const audit::Finding>(result.findings, result.powerFindings))
        if (finding.kind != audit::Finding::Kind::Unproved)
          audit::draftWaiver(waivers, finding);
    llvm::outs() << audit::formatWaivers(waivers);
  }

  void printFindings(const audit::Report &result) const {
    using Kind = audit::Argument::Kind;
    for (const audit::Finding &finding : result.findings) {
      Diagnostic diagnostic = audit::diagnose(finding);
      if (blamesGuess(result, finding, Kind::SecretValue))
        diagnostic.hint =
            "if that argument is public, give its value, as in --args 'p=secret[],n=32'";
      else if (isBranchOfGeneratedCode(finding) && blamesGuess(result, finding, Kind::SecretBuffer))
        diagnostic.hint =
            "if the header calls that input public, say so, as in --args 'm=secret[],e=public[4]'";
      report(diagnostic);
    }
    // Arithmetic on a key has a finding at nearly every instruction.
    std::set<std::string> functions;
    for (const audit::Finding &finding : result.powerFindings)
      if (!result.provesOnlySchedules() || functions.insert(finding.function).second)
        report(audit::diagnose(finding));
    for (const audit::Finding &finding : result.waived)
      report(audit::diagnose(finding));
    if (result.correctness && result.correctness->counterexample)
      report(audit::diagnose(*result.correctness->counterexample));
  }

  static void printSummary(const audit::Report &result) {
    for (const audit::FunctionReport &function : result.functions)
      llvm::outs() << function.function << '(' << audit::toString(function.arguments)
                   << "): " << countOf(function.stackBytes, "byte", "bytes") << " of stack\n";
    if (result.clean() && result.waived.empty() && result.declassified.empty())
      llvm::outs() << "nothing is declassified\n";
    for (const std::string &assumption : result.assumptions)
      llvm::outs() << "assumed: " << assumption << '\n';
    if (result.provesOnlySchedules())
      llvm::outs() << "not proved: power: the operation computes with a key as a number, which "
                      "shows more than the weights of its bytes; the control of each schedule that "
                      "it calls is proved\n";
    if (const std::optional<audit::Verdict> power = result.power())
      llvm::outs() << "power: " << audit::nameOf(*power) << '\n';
    if (const std::optional<audit::exact::Correctness> &correctness = result.correctness) {
      for (const auto &[part, reason] : correctness->gaps)
        llvm::outs() << "not proved: " << part << ": " << reason << '\n';
      if (const std::optional<audit::Verdict> kernels = result.kernels())
        llvm::outs() << "kernels: " << audit::nameOf(*kernels) << '\n';
      llvm::outs() << "correct: " << audit::nameOf(*result.correct()) << '\n';
    }
    llvm::outs() << result.target << ": " << result.verdict();
    if (!result.findings.empty())
      llvm::outs() << ", " << countOf(result.findings.size(), "finding", "findings");
    if (!result.waived.empty())
      llvm::outs() << ", apart from "
                   << countOf(result.waived.size(), "waived finding", "waived findings");
    if (!result.checksFlow)
      llvm::outs() << "; only code for a microcontroller is audited for leaks";
    else if (!result.complete())
      llvm::outs() << "; not every path was followed to its end";
    llvm::outs() << '\n';
    llvm::outs().flush();
  }

  cl::opt<std::string> input_{cl::Positional, cl::Required, cl::desc("DIR|ELF"),
                              cl::sub(subcommand)};
  Text function_{subcommand, "function", "SYMBOL", "The function to audit"};
  List calls_{subcommand, "calls", "NAME,...",
              "The generated code to trust, or none (default: all that is linked)", true};
  Switch json_{subcommand, "json", "", "Print the report as JSON"};
  Text arguments_{subcommand, "args", "LIST",
                  "Its first arguments, as in 'key=secret[32],out=public[],bit=secret,n=32'"};
  Text returns_{subcommand, "returns", "BYTES", "The size of its result (default: an int)"};
  Text memory_{subcommand, "memory", "masked|indexed", "'indexed' allows secret addresses"};
  Text declassify_{subcommand, "declassify", "SYMBOL|none",
                   "The function whose argument is public (default: NAME_declassify)"};
  Text locate_{subcommand, "locate", "SYMBOL",
               "The function that forms secret pointers (default: NAME_locate)"};
  List secret_{subcommand, "secret", "SYMBOL", "A variable that holds a secret", true};
  List public_{subcommand, "public", "SYMBOL", "A variable that holds its initial value", true};
  Switch allowLeftovers_{subcommand, "allow-leftovers", "",
                         "Accept secrets left on the stack and in registers"};
  Text waiverFile_{subcommand, "waivers", "FILE", "Findings that are reviewed and accepted"};
  Switch printWaivers_{subcommand, "print-waivers", "",
                       "Print such a file for the findings, with reasons to fill in"};
  Text proof_{subcommand, "proof", "DIR", "Write what Z3 proves as SMT-LIB files"};
  Text maxStack_{subcommand, "max-stack", "BYTES", "Report a deeper stack than this"};
  RequestOptions options_{subcommand, request::Audit};
  Text maxSteps_{subcommand, "max-steps", "COUNT", "Give up after this many instructions"};
  std::vector<audit::Waiver> waivers_;
};

} // namespace

std::unique_ptr<Command> makeAuditCommand() {
  return std::make_unique<AuditCommand>();
}

} // namespace atomc::cli
