#include "cli/audit_command.h"

#include "check/audit.h"
#include "emit/manifest.h"
#include "lower/residue_functions.h"
#include "run/link_inputs.h"
#include "run/toolchain.h"
#include "support/files.h"
#include "support/number.h"
#include "support/wording.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace atomc::tool {
namespace {

namespace cl = llvm::cl;
namespace json = llvm::json;

constexpr std::size_t maxManifestBytes = 16 << 20;

/// What a manifest says about the audit of its code.
struct Delivery {
  const target::Target *target = nullptr;
  std::vector<std::string> files;
  audit::Request request;
};

/// Nothing if the file is someone else's JSON.
std::optional<Delivery> readDelivery(const std::string &path) {
  const auto file = readTextFile(path, maxManifestBytes);
  if (file->text().find("\"atomc-manifest\"") == std::string::npos)
    return std::nullopt;
  const auto files = emit::filesListedIn(file->text());
  if (!files)
    throw Error("the manifest '" + path + "' is damaged, or of another release", "compile again");
  const json::Value parsed = llvm::cantFail(json::parse(file->text()));
  const json::Object &manifest = *parsed.getAsObject();
  const target::Target &target = target::findTarget(manifest.getString("target").value_or(""));
  const json::Value *request = manifest.get("audit");
  if (!target.microcontroller)
    throw Error("'" + path + "' lists no code for a microcontroller",
                "build the code for avr, cortex-m0 or cortex-m4, and audit the linked ELF file");
  if (!request)
    throw Error("'" + path + "' does not say what to audit",
                "compile again, or link the code and audit the ELF file");
  return Delivery{&target, *files, audit::requestFromJson(*request)};
}

/// The header is what users read, so its figures must hold too.
void takeStackFigures(const std::string &header, std::vector<audit::Scenario> &scenarios) {
  const auto file = readTextFile(header, maxManifestBytes);
  const std::string name = std::filesystem::path(header).stem();
  const bool twoStep = file->text().find("_CTX_STACK_BYTES ") != std::string::npos;
  for (audit::Scenario &scenario : scenarios)
    for (audit::Call &call : scenario) {
      const std::string macro =
          "#define " + llvm::StringRef(name).upper() +
          (call.function == name || !twoStep ? "_STACK_BYTES " : "_CTX_STACK_BYTES ");
      llvm::StringRef rest = llvm::StringRef(file->text()).split(macro).second;
      if (std::uint32_t figure = 0; !rest.consumeInteger(10, figure))
        call.claimedStackBytes = std::min(figure, call.claimedStackBytes.value_or(figure));
    }
}

/// Builds the files as they are now, whatever the manifest's hashes say.
audit::Report auditDelivery(const std::filesystem::path &folder, Delivery delivery) {
  const emit::TemporaryFolder scratch;
  const std::string image = scratch.path() / "image.elf";
  std::vector<std::string> arguments{"-Os", "-o", image};
  llvm::append_range(arguments, delivery.target->microcontroller->imageFlags);
  llvm::sort(delivery.files);
  std::vector<std::filesystem::path> paths;
  for (const std::string &name : delivery.files) {
    const std::string path = std::filesystem::absolute(folder / name);
    if (!llvm::sys::fs::is_regular_file(path))
      throw Error("the manifest lists '" + name + "', which is missing", "compile again");
    if (name.ends_with(".h"))
      takeStackFigures(path, delivery.request.scenarios);
    paths.emplace_back(path);
  }
  llvm::append_range(arguments, run::linkInputs(*delivery.target, paths, scratch));
  run::Compiler(*delivery.target).run(scratch, arguments);
  audit::Report report = audit::auditImage(image, delivery.request);
  if (run::lacksBackend(paths))
    report.assumptions.emplace_back("the external back end, which is not in the folder, has "
                                    "constant flow and leaves no secret behind");
  return report;
}

std::vector<std::string> jsonFilesIn(const std::string &folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (entry->path().ends_with(".json") && llvm::sys::fs::is_regular_file(entry->path()))
      paths.push_back(entry->path());
  if (error)
    throw Error("cannot read the folder '" + folder + "': " + error.message(), "");
  llvm::sort(paths);
  return paths;
}

/// The symbol of the generated code that this entry point would belong to.
std::string generatedName(llvm::StringRef function) {
  if (!function.consume_back("_exp"))
    function.consume_back("_init");
  return function.str();
}

/// Knows the statuses of all these generated functions, and the other helpers of the first.
audit::Request requestForCalls(const std::vector<std::string> &names) {
  audit::Request request = audit::requestForGenerated(names.front());
  for (const std::string &name : llvm::drop_begin(names))
    llvm::append_range(request.statusFunctions, audit::requestForGenerated(name).statusFunctions);
  for (const std::string &name : names)
    for (const lower::ResidueFunction &function : lower::residueFunctions())
      request.statusFunctions.push_back(residueWorkerSymbol(name, function));
  return request;
}

/// Nothing if the option was not given. LLVM's own parser would take a leading zero for octal.
std::optional<std::uint64_t> readUnsigned(const cl::opt<std::string> &option, unsigned bits) {
  if (option.getNumOccurrences() == 0)
    return std::nullopt;
  const std::string name = "--" + option.ArgStr.str();
  const mpz_class number = readNaturalArgument(option, name);
  if (bitLength(number) > bits)
    throw Error(name + " has more than " + std::to_string(bits) + " bits", "use a smaller number");
  return number.get_ui();
}

class AuditCommand : public Command {
public:
  AuditCommand() : Command("audit", "Check machine code for flow that depends on a secret") {}

  ExitStatus run() override {
    if (memory_.getNumOccurrences() && memory_ != "masked" && memory_ != "indexed")
      throw Error("there is no memory mode " + quote(memory_), "the modes are masked and indexed");
    if (readUnsigned(returns_, 32) > audit::maxResultBytes)
      throw Error("a result in registers has at most 8 bytes", "");
    std::vector<audit::Report> reports;
    if (llvm::sys::fs::is_directory(input_))
      reports = auditFolder();
    else
      reports.push_back(audit::auditImage(input_, imageRequest()));

    ExitStatus status = ExitStatus::Done;
    for (const audit::Report &report : reports) {
      if (json_)
        llvm::outs() << audit::toJson(report) << '\n';
      else
        print(report);
      if (status != ExitStatus::Failed && !report.clean())
        status = report.status();
    }
    return status;
  }

private:
  audit::Request imageRequest() const {
    if (function_.empty() && llvm::sys::fs::exists(input_))
      throw Error("which function of '" + input_ + "' is to be audited?",
                  "name it with --function SYMBOL");
    const audit::Call call{.function = function_,
                           .arguments = audit::parseArguments(arguments_),
                           .moreArguments = true};
    audit::Request request = calls_.empty() ? requestForCalls({generatedName(function_)})
                                            : requestForCalls({calls_.begin(), calls_.end()});
    request.scenarios = {{call}};
    applyOptions(request);
    return request;
  }

  std::vector<audit::Report> auditFolder() const {
    if (!calls_.empty())
      throw Error("--calls is for an ELF file", "a folder's manifest lists its own functions");
    if (arguments_.getNumOccurrences())
      throw Error("--args is for an ELF file", "a folder's manifest lists the arguments");
    std::vector<audit::Report> reports;
    bool anyManifest = false;
    for (const std::string &path : jsonFilesIn(input_)) {
      auto delivery = readDelivery(path);
      anyManifest |= delivery.has_value();
      if (!delivery || !narrowToFunction(delivery->request.scenarios))
        continue;
      applyOptions(delivery->request);
      reports.push_back(auditDelivery(input_.getValue(), *delivery));
    }
    if (!anyManifest)
      throw Error("'" + input_ + "' holds no manifest",
                  "give a folder that 'atomc compile' wrote, or a linked ELF file");
    if (reports.empty())
      throw Error("no manifest in '" + input_ + "' lists the function " + quote(function_),
                  "link the folder, and audit the ELF file to reach any function");
    return reports;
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
    if (memory_.getNumOccurrences())
      request.secretAddresses = memory_ == "indexed";
    const auto choose = [&](std::string &helper, const cl::opt<std::string> &option) {
      if (option.getNumOccurrences())
        helper = option == "none" ? "" : request.requiredFunctions.emplace_back(option);
    };
    choose(request.declassifier, declassify_);
    choose(request.locator, locate_);
    request.stepLimit = readUnsigned(maxSteps_, 64).value_or(request.stepLimit);
    const std::optional<std::uint32_t> maxStack = readUnsigned(maxStack_, 32);
    const std::optional<std::uint32_t> resultBytes = readUnsigned(returns_, 32);
    request.checkLeftovers = !allowLeftovers_;
    request.secretSymbols = {secret_.begin(), secret_.end()};
    request.publicSymbols = {public_.begin(), public_.end()};
    for (audit::Scenario &scenario : request.scenarios)
      for (audit::Call &call : scenario) {
        if (maxStack)
          call.claimedStackBytes = std::min(*maxStack, call.claimedStackBytes.value_or(*maxStack));
        if (resultBytes)
          call.resultBytes = *resultBytes;
      }
  }

  /// Whether the secret is a value that --args does not list, such as a length.
  bool blamesGuess(const audit::Report &result, const audit::Finding &finding) const {
    const auto &arguments = result.functions.front().arguments;
    return llvm::any_of(llvm::drop_begin(arguments, audit::parseArguments(arguments_).size()),
                        [&](const audit::Argument &argument) {
                          return argument.kind == audit::Argument::Kind::SecretValue &&
                                 llvm::is_contained(finding.secrets, argument.name);
                        });
  }

  void print(const audit::Report &result) const {
    for (const audit::Finding &finding : result.findings) {
      Diagnostic diagnostic = audit::diagnose(finding);
      if (blamesGuess(result, finding))
        diagnostic.hint =
            "if that argument is public, give its value, as in --args 'p=secret[],n=32'";
      report(diagnostic);
    }
    for (const audit::FunctionReport &function : result.functions)
      llvm::outs() << function.function << '(' << audit::toString(function.arguments)
                   << "): " << countOf(function.stackBytes, "byte", "bytes") << " of stack\n";
    if (result.clean() && result.declassified.empty())
      llvm::outs() << "nothing is declassified\n";
    for (const std::string &assumption : result.assumptions)
      llvm::outs() << "assumed: " << assumption << '\n';
    llvm::outs() << result.target << ": " << result.verdict();
    if (!result.clean())
      llvm::outs() << ", " << countOf(result.findings.size(), "finding", "findings");
    if (!result.complete())
      llvm::outs() << "; not every path was followed to its end";
    llvm::outs() << '\n';
    llvm::outs().flush();
  }

  cl::opt<std::string> input_{cl::Positional, cl::Required, cl::desc("DIR|ELF"),
                              cl::sub(subcommand)};
  cl::opt<std::string> function_{"function", cl::desc("The function to audit"),
                                 cl::value_desc("SYMBOL"), cl::sub(subcommand)};
  cl::list<std::string> calls_{"calls", cl::desc("The names of the generated code that it calls"),
                               cl::value_desc("NAME,..."), cl::CommaSeparated, cl::sub(subcommand)};
  cl::opt<bool> json_{"json", cl::desc("Print the report as JSON"), cl::sub(subcommand)};
  cl::opt<std::string> arguments_{
      "args", cl::desc("Its first arguments, as in 'key=secret[32],out=public[],bit=secret,n=32'"),
      cl::value_desc("LIST"), cl::sub(subcommand)};
  cl::opt<std::string> returns_{"returns", cl::desc("The size of its result (default: an int)"),
                                cl::value_desc("BYTES"), cl::sub(subcommand)};
  cl::opt<std::string> memory_{"memory", cl::desc("'indexed' allows secret addresses"),
                               cl::value_desc("masked|indexed"), cl::sub(subcommand)};
  cl::opt<std::string> declassify_{
      "declassify", cl::desc("The function whose argument is public (default: NAME_declassify)"),
      cl::value_desc("SYMBOL|none"), cl::sub(subcommand)};
  cl::opt<std::string> locate_{
      "locate", cl::desc("The function that forms secret pointers (default: NAME_locate)"),
      cl::value_desc("SYMBOL"), cl::sub(subcommand)};
  cl::list<std::string> secret_{"secret", cl::desc("A variable that holds a secret"),
                                cl::value_desc("SYMBOL"), cl::CommaSeparated, cl::sub(subcommand)};
  cl::list<std::string> public_{"public", cl::desc("A variable that holds its initial value"),
                                cl::value_desc("SYMBOL"), cl::CommaSeparated, cl::sub(subcommand)};
  cl::opt<bool> allowLeftovers_{"allow-leftovers",
                                cl::desc("Accept secrets left on the stack and in registers"),
                                cl::sub(subcommand)};
  cl::opt<std::string> maxStack_{"max-stack", cl::desc("Report a deeper stack than this"),
                                 cl::value_desc("BYTES"), cl::sub(subcommand)};
  cl::opt<std::string> maxSteps_{"max-steps", cl::desc("Give up after this many instructions"),
                                 cl::value_desc("COUNT"), cl::sub(subcommand)};
};

} // namespace

std::unique_ptr<Command> makeAuditCommand() {
  return std::make_unique<AuditCommand>();
}

} // namespace atomc::tool
