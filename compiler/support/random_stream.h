#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace atomc {

/// The bytes that a seed stands for, in the interpreter and on every target: Blackman and Vigna's
/// xoshiro128++. It makes runs repeatable, and is no generator for keys.
class RandomStream {
public:
  using State = std::array<std::uint32_t, 4>;

  /// Spreads the seed by Steele, Lea and Flood's SplitMix64.
  explicit RandomStream(std::uint64_t seed) {
    for (std::uint32_t &word : state_) {
      std::uint64_t mixed = seed += 0x9e3779b97f4a7c15;
      mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
      mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
      word = (mixed ^ mixed >> 31) >> 32;
    }
  }

  explicit RandomStream(const State &state) : state_(state) {}

  const State &state() const { return state_; }

  /// Each call starts a new word, and takes its low byte first.
  void fill(std::uint8_t *out, std::size_t length) {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < length; ++i) {
      word = i % 4 == 0 ? next() : word >> 8;
      out[i] = word;
    }
  }

private:
  std::uint32_t next() {
    auto &[a, b, c, d] = state_;
    const std::uint32_t word = std::rotl(a + d, 7) + a;
    const std::uint32_t shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 11);
    return word;
  }

  State state_{};
};

} // namespace atomc
