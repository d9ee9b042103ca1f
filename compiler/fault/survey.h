#pragma once

#include "fault/bench.h"

#include <llvm/ADT/DenseMap.h>

namespace atomc::fault {

/// An instruction, with all the calls that led to it.
struct Place {
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t address = 0;
  /// The place of the innermost call.
  std::uint32_t caller = none;
  /// How often the model can hit it.
  std::uint64_t runs = 0;
};

struct Hit {
  /// The function's first instruction is number 1.
  std::uint32_t number = 0;
  std::uint32_t place = 0;
};

/// One run of a called function.
struct Invocation {
  /// The call, after which the function starts at `entry`.
  Hit call;
  std::uint32_t entry = 0;
  std::uint32_t returnAddress = 0;
  std::uint32_t instructions = 0;
};

/// The fault-free state after so many instructions, as far as anything later reads it. A run that
/// has the same ends the same, since each later instruction then reads the same.
struct Checkpoint {
  bool isMetBy(const State &state) const;

  emulator::Processor processor;
  std::uint64_t liveRegisters = 0;
  /// Each with its offset in State::data.
  std::vector<std::pair<std::uint32_t, std::uint8_t>> liveBytes;
};

/// What the fault-free run does.
class Survey {
public:
  explicit Survey(Bench &bench);

  /// So many hits, in order. Every place gets the same share, as far as it runs often enough, so
  /// that code outside the loops is covered first.
  std::vector<Hit> sample(std::uint64_t count);
  /// Nothing if the model cannot hit that instruction.
  std::optional<Hit> find(std::uint64_t number);

  /// In generated code, its line is that of the innermost schedule.
  trace::Location locate(std::uint32_t place) const;

  std::vector<Place> places;
  /// The sum of their runs.
  std::uint64_t hits = 0;
  std::vector<Invocation> invocations;
  std::vector<Checkpoint> checkpoints;

private:
  using Visit = llvm::function_ref<void(Hit, const emulator::Footprint &, const State &after)>;

  /// Steps through the run. The first time, it lists the places and the invocations.
  void walk(Visit visit);
  bool canHit(const emulator::Footprint &footprint) const;

  Bench &bench_;
  llvm::DenseMap<std::uint64_t, std::uint32_t> placeOf_;
};

} // namespace atomc::fault
