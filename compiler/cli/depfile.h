#pragma once

#include <filesystem>
#include <string>

namespace atomc::cli {

/// The readers of a depfile, which agree on plain names but not on how to escape the others. They
/// are in the order in which --depfile-format lists them.
enum class DepfileFormat { Make, Ninja, CMake };

/// A rule by which `target` depends on atomc and on every file that has been read. Throws Error if
/// the format has no spelling for one of the names.
std::string dependencyRule(const std::filesystem::path &target, DepfileFormat format);

} // namespace atomc::cli
