#pragma once

#include "run/simulator/emulator/state.h"

#include <memory>
#include <span>

namespace atomc::emulator {

/// What one instruction did.
struct Footprint {
  struct Access {
    /// In State::data.
    std::uint32_t offset = 0;
    std::uint8_t bytes = 0;
    bool stores = false;
  };

  /// A bit for each register.
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  unsigned accessCount = 0;
  /// Whether it jumped, or might have, or was conditional.
  bool endsBlock = false;
  bool calls = false;
  bool crashed = false;
  std::uint8_t size = 0;
  std::array<Access, 32> allAccesses;

  std::span<const Access> accesses() const { return std::span(allAccesses).first(accessCount); }
};

/// Runs one instruction at a time, on numbers. It has the last word on what an instruction does.
class Stepper {
public:
  explicit Stepper(const Board &board);
  ~Stepper();

  /// The result is valid until the next step. After a crash the state means nothing.
  const Footprint &step(State &state);
  /// Passes over the instruction as if it were a `nop` of its length.
  void skip(State &state);
  /// The next instruction, as assembly.
  std::string text(const State &state);

private:
  struct Core;
  std::unique_ptr<Core> core_;
};

} // namespace atomc::emulator
