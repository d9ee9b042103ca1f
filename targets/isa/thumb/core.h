#pragma once

#include <cstdint>

/// What the compiler and the simulator agree on.
namespace atomc::target::cortex_m {

enum class Core { M0, M4 };

/// The flash starts at address 0.
constexpr std::uint32_t ramStart = 0x20000000;

constexpr std::uint32_t flashBytes(Core core) {
  return (core == Core::M0 ? 256 : 1024) * 1024;
}

constexpr std::uint32_t ramBytes(Core core) {
  return (core == Core::M0 ? 16 : 128) * 1024;
}

} // namespace atomc::target::cortex_m
