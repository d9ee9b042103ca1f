#include "driver/schedule_input.h"

#include "frontend/sema/library.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace atomc::tool {
namespace {

bool namesSchedule(llvm::StringRef value) {
  if (value.empty() || value.front() == '@')
    return false;
  return value.ends_with(".sched") || (!llvm::isDigit(value.front()) && value.front() != '-');
}

} // namespace

std::shared_ptr<const SourceFile> findSource(const std::string &name, const std::string &what,
                                             const std::vector<std::string> &known) {
  llvm::sys::fs::file_status status;
  const bool missing = llvm::sys::fs::status(name, status) == std::errc::no_such_file_or_directory;
  // A folder does not hide a library schedule: it is often the output of `compile NAME -o NAME`.
  if (missing || llvm::sys::fs::is_directory(status))
    if (std::shared_ptr<const SourceFile> source = sema::findInLibrary(name))
      return source;
  if (missing)
    throw Error("no such file or library " + what + ": '" + name + "'",
                suggestName(llvm::sys::path::stem(name), known,
                            "check the path; the library has " + llvm::join(known, ", ")));
  return readTextFile(name, limits::sourceBytes);
}

ScheduleInput::ScheduleInput(llvm::cl::SubCommand &subcommand)
    : definitions_("D", llvm::cl::Prefix, llvm::cl::value_desc("NAME=VALUE"),
                   llvm::cl::desc("Give a const another value, or a wrapper another schedule"),
                   llvm::cl::sub(subcommand)) {}

std::map<std::string, std::string> ScheduleInput::texts() const {
  std::map<std::string, std::string> result;
  for (const std::string &definition : definitions_) {
    const std::size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error("-D takes NAME=VALUE, not " + quote(definition), "write it as in '-D W=5'");
    result[definition.substr(0, equals)] = definition.substr(equals + 1);
  }
  return result;
}

sema::Definitions ScheduleInput::definitions() const {
  sema::Definitions result;
  for (const auto &[name, value] : texts())
    if (!namesSchedule(value))
      result[name] = readIntegerArgument(value, "the value of -D " + name);
  return result;
}

sema::Choices ScheduleInput::choices() const {
  sema::Choices result;
  for (const auto &[name, value] : texts())
    if (namesSchedule(value))
      result[name] = [this, role = name, file = value] {
        if (!chosen_.contains(role))
          chosen_.emplace(role, findSource(file, "schedule", sema::librarySchedules()));
        return chosen_.at(role);
      };
  return result;
}

void ScheduleInput::checkChoices(const sema::Settable &names) const {
  for (const auto &[name, value] : texts()) {
    if (!namesSchedule(value) || names.callees.contains(name))
      continue;
    if (names.callees.empty() || names.constants.contains(name))
      readIntegerArgument(value, "the value of -D " + name);
    throw Error("-D sets " + quote(name) + ", but no 'uses' has that name",
                "the schedules that can be chosen are " + llvm::join(names.callees, ", "));
  }
}

ir::Schedule ScheduleInput::load(const std::string &fileOrLibraryName) const {
  return std::move(loadAll({fileOrLibraryName}).front());
}

std::vector<ir::Schedule>
ScheduleInput::loadAll(const std::vector<std::string> &filesOrLibraryNames) const {
  const sema::Definitions values = definitions();
  sema::Settable names;
  std::vector<ir::Schedule> schedules;
  schedules.reserve(filesOrLibraryNames.size());
  for (const std::string &name : filesOrLibraryNames)
    schedules.push_back(sema::readSchedule(findSource(name, "schedule", sema::librarySchedules()),
                                           values, choices(), names));
  checkChoices(names);
  sema::checkDefinitions(values, names.constants);
  return schedules;
}

std::vector<std::variant<ir::Schedule, curves::FormulaSet>>
ScheduleInput::loadWithFormulas(const std::vector<std::string> &filesOrLibraryNames) const {
  const sema::Definitions values = definitions();
  sema::Settable names;
  std::vector<std::string> known = sema::librarySchedules();
  llvm::append_range(known, sema::libraryFormulas());
  std::vector<std::variant<ir::Schedule, curves::FormulaSet>> items;
  for (const std::string &name : filesOrLibraryNames) {
    const std::shared_ptr<const SourceFile> source = findSource(name, "schedule", known);
    if (sema::holdsFormulas(*source))
      items.emplace_back(sema::readFormulas(source, values, names.constants));
    else
      items.emplace_back(sema::readSchedule(source, values, choices(), names));
  }
  checkChoices(names);
  sema::checkDefinitions(values, names.constants);
  return items;
}

} // namespace atomc::tool
