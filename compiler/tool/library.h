#pragma once

#include <span>
#include <string_view>

namespace atomc::tool {

struct LibrarySchedule {
  std::string_view name;
  std::string_view text;
};

/// The files under schedules/, which the build embeds so that atomc needs none at run time.
std::span<const LibrarySchedule> library();

} // namespace atomc::tool
