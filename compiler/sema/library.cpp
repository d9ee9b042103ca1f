#include "sema/library.h"

#include "support/files.h"

#include <algorithm>
#include <map>

namespace atomc::sema {
namespace {

const std::map<std::string_view, std::shared_ptr<const SourceFile>> &librarySources() {
  static const auto sources = [] {
    std::map<std::string_view, std::shared_ptr<const SourceFile>> result;
    for (const LibraryFile &file : library())
      result[file.name] = decodeText(std::string(file.name) + ".sched", std::string(file.text));
    return result;
  }();
  return sources;
}

std::vector<std::string> libraryNames(bool withSchedule) {
  std::vector<std::string> names;
  for (const LibraryFile &file : library())
    if ((file.text.starts_with("schedule ") ||
         file.text.find("\nschedule ") != std::string_view::npos) == withSchedule)
      names.emplace_back(file.name);
  return names;
}

} // namespace

std::shared_ptr<const SourceFile> findInLibrary(std::string_view name) {
  const auto entry = librarySources().find(name);
  return entry == librarySources().end() ? nullptr : entry->second;
}

bool isFromLibrary(const SourceFile &source) {
  return std::ranges::any_of(librarySources(),
                             [&](const auto &entry) { return entry.second.get() == &source; });
}

std::vector<std::string> librarySchedules() {
  return libraryNames(true);
}

std::vector<std::string> libraryModules() {
  return libraryNames(false);
}

} // namespace atomc::sema
