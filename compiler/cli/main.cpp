#include "cli/arguments.h"
#include "cli/command.h"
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

ExitStatus dispatch(int argc, char **argv) {
  // The shared LLVM registers hundreds of options of its own.
  llvm::cl::OptionCategory none("");
  llvm::cl::HideUnrelatedOptions(none);
  llvm::cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "atomc " << version() << '\n'; });

  const std::array commands{makeVerifyCommand(), makeRunCommand(),     makeCompileCommand(),
                            makeAuditCommand(),  makeExplainCommand(), makeAtomizeCommand(),
                            makeTraceCommand(),  makeAmnsCommand(),    makeListCommand(),
                            makeManCommand()};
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
} // namespace atomc::cli

int main(int argc, char **argv) {
  atomc::cleanUpOnSignals();
  atomc::startWatchdog();
  try {
    return static_cast<int>(atomc::cli::dispatch(argc, argv));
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
