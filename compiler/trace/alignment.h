#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace atomc::trace {

/// The samples [begin, end) of a trace, or such positions of a round.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// One instruction of the driver, or one whole call that it makes.
struct Piece {
  /// Of its first instruction.
  std::uint32_t address = 0;
  std::size_t samples = 0;
  /// As in the runtime's headers, or `driverName`.
  std::string function;

  auto operator<=>(const Piece &) const = default;
};

inline constexpr const char *driverName = "driver";

/// The way that a round takes through the code.
using Path = std::vector<Piece>;

/// The positions of one call, or those between two calls.
struct Part {
  std::string function;
  Stretch stretch;
};

/// The instructions that all rounds have in common, numbered as positions.
struct Alignment {
  /// They cover the positions, in order.
  std::vector<Part> parts;
  /// For each path, the sample of each position, counted from the round's start.
  std::vector<std::vector<std::uint32_t>> offsets;

  std::size_t positions() const { return parts.empty() ? 0 : parts.back().stretch.end; }
};

/// Matches the n-th piece at an address with the n-th at that address in each other path. Even
/// uniform code needs this: a shift by a public count can make one round longer than the next.
Alignment align(const std::vector<Path> &paths);

} // namespace atomc::trace
