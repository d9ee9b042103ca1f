#include "cli/amns_command.h"
#include "cli/arguments.h"
#include "cli/atomize_command.h"
#include "cli/audit_command.h"
#include "cli/command.h"
#include "cli/compile_command.h"
#include "cli/explain_command.h"
#include "cli/list_command.h"
#include "cli/manual.h"
#include "cli/run_command.h"
#include "cli/trace_command.h"
#include "cli/verify_command.h"
#include "support/cleanup.h"
#include "support/deadline.h"
#include "support/version.h"
#include "support/watchdog.h"

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace atomc::tool {
namespace {

std::vector<std::unique_ptr<Command>> makeCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(makeVerifyCommand());
  commands.push_back(makeRunCommand());
  commands.push_back(makeCompileCommand());
  commands.push_back(makeAuditCommand());
  commands.push_back(makeExplainCommand());
  commands.push_back(makeAtomizeCommand());
  commands.push_back(makeTraceCommand());
  commands.push_back(makeAmnsCommand());
  commands.push_back(makeListCommand());
  commands.push_back(makeManCommand());
  return commands;
}

/// Left to itself, LLVM would end with status 1, which means a refutation.
void requireOutputWritten() {
  llvm::outs().flush();
  if (const std::error_code problem = llvm::outs().error()) {
    llvm::outs().clear_error();
    throw Error("cannot write the output: " + problem.message(), "send it somewhere that has room");
  }
}

ExitStatus dispatch(int argc, char **argv) {
  // The shared LLVM registers hundreds of options of its own.
  llvm::cl::OptionCategory none("");
  llvm::cl::HideUnrelatedOptions(none);
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "atomc " << version() << '\n'; });

  const auto commands = makeCommands();
  const std::string epilogue = helpEpilogue(argc > 1 ? argv[1] : "");
  const llvm::cl::extrahelp afterOptions(epilogue);
  const std::vector<std::string> arguments = withoutResponseFiles({argv, argv + argc});
  std::vector<const char *> pointers;
  pointers.reserve(arguments.size());
  for (const std::string &argument : arguments)
    pointers.push_back(argument.c_str());
  if (!llvm::cl::ParseCommandLineOptions(static_cast<int>(pointers.size()), pointers.data(),
                                         overview + std::string("\n"), &llvm::errs()))
    return ExitStatus::BadInput;
  for (const auto &command : commands)
    if (command->chosen()) {
      const ExitStatus status = command->run();
      requireOutputWritten();
      return status;
    }
  throw Error("no command given", "'atomc --help' lists the commands");
}

} // namespace
} // namespace atomc::tool

int main(int argc, char **argv) {
  atomc::cleanUpOnSignals();
  atomc::startWatchdog();
  try {
    return static_cast<int>(atomc::tool::dispatch(argc, argv));
  } catch (const atomc::Error &error) {
    llvm::errs() << error.what();
    return static_cast<int>(error.status());
  } catch (const std::bad_alloc &) {
    atomc::report({.message = "out of memory", .hint = "try a smaller schedule or size"});
    return static_cast<int>(atomc::ExitStatus::BadInput);
  } catch (const atomc::GaveUp &reason) {
    atomc::report({.message = std::string("gave up: ") + reason.what()});
    return static_cast<int>(atomc::ExitStatus::Unknown);
  }
}
