#include "cli/depfile.h"

#include "support/diagnostic.h"
#include "support/files_read.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <set>
#include <string_view>

namespace atomc::cli {
namespace {

/// Make reads a name differently in each place.
enum class PlaceInRule { Target, FirstInput, LaterInput };

/// Escapes no more than Make needs, which leaves most names readable for Ninja too.
std::string escapeForMake(char letter, PlaceInRule place) {
  // Make looks for a recipe both before and after it expands the line.
  if (letter == ';')
    return R"(\\\;)";
  // No backslash keeps the start of a line from being taken for an assignment.
  if (letter == '=' && place != PlaceInRule::LaterInput)
    return "$(strip =)";
  const bool special = std::string_view(":*?[").find(letter) != std::string_view::npos ||
                       letter == (place == PlaceInRule::Target ? '%' : '|');
  return special ? std::string{'\\', letter} : std::string{letter};
}

/// What the format cannot express in that name, or nothing.
std::string obstacleIn(llvm::StringRef name, DepfileFormat format) {
  if (name.contains('\\'))
    return "a backslash";
  if (llvm::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }))
    return "a line end, a tab or another control character";
  if (name.ends_with(":") || name.ends_with(" "))
    return "a colon or a space at its end";
  if (format == DepfileFormat::Make && name.ends_with(")") && name.contains('('))
    return "parentheses at its end, which Make takes for a member of an archive";
  if (format == DepfileFormat::Make && name.starts_with("~"))
    return "a tilde at its start, which Make takes for a home folder";
  if (const std::size_t at = name.find_first_of(";|*<>^`");
      format == DepfileFormat::Ninja && at != llvm::StringRef::npos)
    return quote(name.substr(at, 1)) + ", at which Ninja ends a name";
  return "";
}

std::string spellInRule(const std::string &name, DepfileFormat format, PlaceInRule place) {
  if (const std::string obstacle = obstacleIn(name, format); !obstacle.empty())
    throw Error("a depfile cannot name " + quote(name) + ": it has " + obstacle,
                "rename it, or reach it through a link with a plainer name");
  std::string text;
  for (const char letter : name) {
    if (letter == ' ' || letter == '#')
      text += {'\\', letter};
    else if (letter == '$')
      text += "$$";
    else if (format == DepfileFormat::Make)
      text += escapeForMake(letter, place);
    else
      text += letter;
  }
  return text;
}

} // namespace

std::string dependencyRule(const std::filesystem::path &target, DepfileFormat format) {
  // Build tools compare names as text, so the target stays as it was typed. If it is relative, the
  // reader is in this folder. If not, the reader may be anywhere.
  std::set<std::string> inputs;
  std::error_code ignored;
  for (const std::string &path : filesRead())
    if (std::filesystem::is_regular_file(path, ignored))
      inputs.insert(target.is_absolute() ? std::filesystem::absolute(path).string() : path);

  // The library is a part of the program. Ninja also takes a rule with no input to be out of date.
  std::string rule = spellInRule(target, format, PlaceInRule::Target) + ": " +
                     spellInRule(llvm::sys::fs::getMainExecutable(nullptr, nullptr), format,
                                 PlaceInRule::FirstInput);
  // Make stops at an input that has been deleted, unless it has a rule. Only a source can go while
  // the command stays as it is, when another source no longer imports it.
  std::string emptyRules;
  for (const std::string &input : inputs) {
    const std::string name = spellInRule(input, format, PlaceInRule::LaterInput);
    rule += " \\\n  " + name;
    // Ninja would take a second spelling for a second output.
    if (format == DepfileFormat::Make && name.ends_with(".sched") &&
        name == spellInRule(input, format, PlaceInRule::Target))
      emptyRules += name + ":\n";
  }
  return rule + '\n' + emptyRules;
}

} // namespace atomc::cli
