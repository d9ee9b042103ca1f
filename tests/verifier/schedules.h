#pragma once

#include "frontend/sema/sema.h"
#include "support/files.h"
#include "support/limits.h"

#include <algorithm>
#include <filesystem>

namespace atomc::test {

/// Reads a schedule by its path from the project's root.
inline ir::Schedule loadSchedule(const std::filesystem::path &path) {
  return sema::readSchedule(readTextFile(ATOMC_SOURCE_ROOT / path, limits::sourceBytes), {});
}

/// The schedules in a folder under the project's root, in order of name.
inline std::vector<ir::Schedule> loadFolder(const std::filesystem::path &folder) {
  std::vector<std::filesystem::path> paths(
      std::filesystem::directory_iterator(ATOMC_SOURCE_ROOT / folder), {});
  std::ranges::sort(paths);
  std::vector<ir::Schedule> schedules;
  schedules.reserve(paths.size());
  for (const std::filesystem::path &path : paths)
    schedules.push_back(loadSchedule(path));
  return schedules;
}

} // namespace atomc::test
