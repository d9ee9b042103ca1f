#include "frontend/sema/library.h"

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

/// The keyword of what the file holds besides declarations, or "".
std::string_view mainItemOf(const LibraryFile &file) {
  for (const char *keyword : {"schedule", "operation", "formulas"})
    if (const std::string start = keyword + std::string(" ");
        file.text.starts_with(start) || file.text.find('\n' + start) != std::string_view::npos)
      return keyword;
  return "";
}

std::vector<std::string> libraryNames(std::string_view mainItem) {
  std::vector<std::string> names;
  for (const LibraryFile &file : library())
    if (mainItemOf(file) == mainItem)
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
  return libraryNames("schedule");
}

std::vector<std::string> libraryOperations() {
  return libraryNames("operation");
}

std::vector<std::string> libraryModules() {
  return libraryNames("");
}

std::vector<std::string> libraryFormulas() {
  return libraryNames("formulas");
}

} // namespace atomc::sema
