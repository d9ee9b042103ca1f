#pragma once

#include <cstddef>

/// Input past one of these is refused with status 2.
namespace atomc::limits {

constexpr std::size_t sourceBytes = 1 << 20;
constexpr unsigned nestingDepth = 256;
constexpr unsigned arrayElements = 65536;
constexpr unsigned callDepth = 32;
constexpr unsigned importedFiles = 256;
/// The statements and operands that inlining procedures and filling arrays may add.
constexpr std::size_t expansionNodes = 1 << 18;
constexpr unsigned modulusBits = 16384;
constexpr unsigned exponentBits = 65536;

/// A command that needs more gives up, with status 3.
constexpr std::size_t memoryBytes = std::size_t{4} << 30;

} // namespace atomc::limits
