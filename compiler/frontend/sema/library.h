#pragma once

#include "support/source_file.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The files under schedules/, which the build embeds so that atomc needs none at run time.
namespace atomc::sema {

struct LibraryFile {
  std::string_view name;
  /// Its folder.
  std::string_view family;
  std::string_view text;
};

std::span<const LibraryFile> library();

/// Null if the library has no file of that name. The same name always gives the same object.
std::shared_ptr<const SourceFile> findInLibrary(std::string_view name);
bool isFromLibrary(const SourceFile &source);

/// The names of the files that hold a schedule, of those that hold an operation, of those that are
/// there to be imported, and of those that hold a formula set.
std::vector<std::string> librarySchedules();
std::vector<std::string> libraryOperations();
std::vector<std::string> libraryModules();
std::vector<std::string> libraryFormulas();

} // namespace atomc::sema
