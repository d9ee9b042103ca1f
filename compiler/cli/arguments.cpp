#include "cli/arguments.h"

#include <llvm/Support/CommandLine.h>

namespace atomc::cli {
namespace {

bool takesNextArgument(llvm::StringRef command, llvm::StringRef argument) {
  if (!argument.consume_front("--") && !argument.consume_front("-"))
    return false;
  for (const llvm::cl::SubCommand *subcommand : llvm::cl::getRegisteredSubcommands())
    if (subcommand->getName() == command)
      if (const llvm::cl::Option *option = subcommand->OptionsMap.lookup(argument))
        return option->getValueExpectedFlag() == llvm::cl::ValueRequired;
  return false;
}

} // namespace

std::vector<std::string> withoutResponseFiles(llvm::ArrayRef<const char *> arguments) {
  const llvm::StringRef command = arguments.size() > 1 ? arguments[1] : "";
  std::vector<std::string> result;
  bool isValue = false;
  bool optionsEnded = false;
  for (const llvm::StringRef argument : arguments) {
    if (!argument.starts_with("@"))
      result.push_back(argument.str());
    else if (isValue)
      result.back() += '=' + argument.str();
    else
      result.push_back("./" + argument.str());
    optionsEnded |= !isValue && argument == "--";
    isValue = !isValue && !optionsEnded && takesNextArgument(command, argument);
  }
  return result;
}

} // namespace atomc::cli
