#pragma once

#include <filesystem>
#include <string>

namespace atomc::tool {

/// A rule for Make or Ninja, by which `target` depends on atomc and on every file that has been
/// read.
std::string dependencyRule(const std::filesystem::path &target);

} // namespace atomc::tool
