#include "arithmetic/function.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace atomc::arithmetic {
namespace {

/// Breaks a prototype into lines, as in the definition.
std::string wrapPrototype(const std::string &prototype) {
  constexpr unsigned columns = 100;
  const std::string indent(prototype.find(")(") + 2, ' ');
  std::string done;
  std::string line;
  for (const llvm::StringRef part : llvm::split(prototype, ", ")) {
    // A comma follows it, or the brace of the body.
    const std::size_t width = part.size() + (part.ends_with(")") ? 2 : 1);
    if (line.size() + 2 + width > columns)
      done += std::exchange(line, indent) + ",\n";
    else if (!line.empty())
      line += ", ";
    line += part;
  }
  return done + line;
}

} // namespace

std::optional<llvm::StringRef> runtimeFile(const std::string &path) {
  static const std::map<std::string, llvm::StringRef> files{
#include "runtime_files.inc"
  };
  const auto found = files.find(path);
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

const std::map<std::string, FunctionTable> &runtimeTables() {
  static const auto complete = [] {
    std::map<std::string, FunctionTable> tables{
#include "runtime_tables.inc"
    };
    for (auto &[folder, table] : tables) {
      if (folder.starts_with("include"))
        continue;
      for (auto &[name, function] : table) {
        if (function.prototype.empty()) {
          const Function &common = tables.at("include").at(name);
          function.prototype = common.prototype;
          if (function.contract.gives.empty())
            function.contract = common.contract;
        }
        function.prototype = wrapPrototype(function.prototype);
        function.text = runtimeFile(folder + '/' + name + ".c").value();
      }
    }
    return tables;
  }();
  return complete;
}

} // namespace atomc::arithmetic
