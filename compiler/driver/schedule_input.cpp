#include "driver/schedule_input.h"

#include "frontend/sema/library.h"
#include "support/error_list.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"
#include "transform/pad.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace atomc::driver {

std::shared_ptr<const SourceFile> findSource(const std::string &name, const std::string &what,
                                             const std::vector<std::string> &known) {
  if (name == "-")
    return readTextFile(name, limits::sourceBytes);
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

Sources loadSources(const std::vector<std::string> &names, const Request &request,
                    bool mayBeFormulas) {
  const sema::Definitions &values = request.definitions.constants;
  Sources sources;
  sema::Choices choices;
  for (const auto &choice : request.definitions.schedules)
    choices[choice.first] = [&] {
      std::shared_ptr<const SourceFile> &source = sources.chosen[choice.first];
      if (!source)
        source = findSource(choice.second, "schedule", sema::librarySchedules());
      return source;
    };
  std::vector<std::string> known = sema::librarySchedules();
  llvm::append_range(known, sema::libraryOperations());
  if (mayBeFormulas)
    llvm::append_range(known, sema::libraryFormulas());
  sema::Settable settable;
  ErrorList errors;
  for (const std::string &name : names)
    try {
      const std::shared_ptr<const SourceFile> source = findSource(name, "schedule", known);
      if (mayBeFormulas && sema::holdsFormulas(*source))
        sources.items.emplace_back(sema::readFormulas(source, values, settable.constants));
      else
        sources.items.emplace_back(sema::readSchedule(source, values, choices, settable));
    } catch (const Error &error) {
      errors.add(error);
    }
  errors.throwIfAny();

  for (const auto &[name, value] : request.definitions.schedules) {
    if (settable.callees.contains(name))
      continue;
    // It is more likely a mistyped number, and this says what is wrong with it.
    if (settable.callees.empty() || settable.constants.contains(name))
      readIntegerArgument(value, "the value of -D " + name);
    throw Error("-D sets " + quote(name) + ", but no 'uses' has that name",
                "the schedules that can be chosen are " + llvm::join(settable.callees, ", "));
  }
  sema::checkDefinitions(values, settable.constants);
  return sources;
}

void refuseOperation(const ir::Schedule &schedule, const std::string &command) {
  if (schedule.isOperation())
    throw Error(schedule.where,
                quote(schedule.name) + " is an operation, and " + quote(command) +
                    " takes a schedule",
                "give it a schedule that the operation uses");
}

ir::Schedule padIfAsked(const ir::Schedule &schedule, const Request &request,
                        verify::Models &models) {
  return request.padded ? transform::pad(schedule, request.timeoutSeconds, &models) : schedule;
}

} // namespace atomc::driver
