#include "tool/depfile.h"

#include "support/diagnostic.h"
#include "support/files_read.h"
#include "support/wording.h"

#include <llvm/Support/FileSystem.h>

namespace atomc::tool {
namespace {

/// Absolute, since a build tool may read the rule in another folder.
std::string spellForMake(const std::filesystem::path &path) {
  std::string text;
  for (const char letter : std::filesystem::absolute(path).string()) {
    if (letter == '\n' || letter == '\t' || letter == '\\')
      throw Error("a depfile cannot name " + quote(path.string()),
                  "rename it without line ends, tabs or backslashes");
    if (letter == ' ' || letter == '#')
      text += '\\';
    else if (letter == '$')
      text += '$';
    text += letter;
  }
  return text;
}

} // namespace

std::string dependencyRule(const std::filesystem::path &target) {
  // The library is a part of the program. Ninja also takes a rule with no input to be out of date.
  std::string rule = spellForMake(target) + ": " +
                     spellForMake(llvm::sys::fs::getMainExecutable(nullptr, nullptr));
  std::error_code ignored;
  for (const std::string &path : filesRead())
    if (std::filesystem::is_regular_file(path, ignored))
      rule += " \\\n  " + spellForMake(path);
  return rule + '\n';
}

} // namespace atomc::tool
