#pragma once

#include <cstddef>

/// Input past one of these is refused with status 2.
namespace atomc::limits {

constexpr std::size_t sourceBytes = 1 << 20;
constexpr unsigned nestingDepth = 256;
constexpr unsigned arrayElements = 65536;
constexpr unsigned modulusBits = 16384;
constexpr unsigned exponentBits = 65536;

} // namespace atomc::limits
