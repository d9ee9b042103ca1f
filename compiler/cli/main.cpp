#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/error_json.h"
#include "cli/manual.h"
#include "support/cleanup.h"
#include "support/deadline.h"
#include "support/version.h"
#include "support/watchdog.h"

#include <llvm/Support/raw_ostream.h>

#include <array>
#include <string>
#include <vector>

namespace atomc::cli {
namespace {

/// Left to itself, LLVM would end with status 1, which means a refutation.
void requireOutputWritten() {
  llvm::outs().flush();
  if (const std::error_code problem = llvm::outs().error()) {
    llvm::outs().clear_error();
    throw Error("cannot write the output: " + problem.message(), "send it somewhere that has room");
  }
}

ExitStatus runCommand(Command &command) {
  try {
    try {
      return command.run();
    } catch (const std::bad_alloc &) {
      throw Error("out of memory", "try a smaller schedule or size");
    } catch (const GaveUp &reason) {
      throw Error({.message = std::string("gave up: ") + reason.what(), .hint = reason.hint()},
                  ExitStatus::Unknown);
    }
  } catch (const Error &error) {
    if (command.printsJson())
      printErrorsJson(error);
    llvm::outs().flush();
    llvm::errs() << error.what();
    return error.status();
  }
}

ExitStatus dispatch(int argc, char **argv) {
  // The shared LLVM registers hundreds of options of its own.
  llvm::cl::OptionCategory none("");
  llvm::cl::HideUnrelatedOptions(none);
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "atomc " << version() << '\n'; });

  const std::array commands{makeVerifyCommand(), makeRunCommand(),     makeCompileCommand(),
                            makeAuditCommand(),  makeExplainCommand(), makeAtomizeCommand(),
                            makeTraceCommand(),  makeFaultCommand(),   makeAmnsCommand(),
                            makeListCommand(),   makeManCommand()};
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
      const ExitStatus status = runCommand(*command);
      requireOutputWritten();
      return status;
    }
  throw Error("no command given", "'atomc --help' lists the commands");
}

} // namespace
} // namespace atomc::cli

int main(int argc, char **argv) {
  atomc::cleanUpOnSignals();
  atomc::startWatchdog();
  try {
    return static_cast<int>(atomc::cli::dispatch(argc, argv));
  } catch (const atomc::Error &error) {
    llvm::errs() << error.what();
    return static_cast<int>(error.status());
  }
}
