#pragma once

#include "fault/subject.h"
#include "run/simulator/emulator/emulator.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>

namespace atomc::fault {

using emulator::State;

enum class Model { Skip, Flip };
/// As --model spells them.
inline constexpr std::array modelNames{"skip", "flip"};

/// What a caller is left with.
struct Ending {
  enum class Way { Returned, Crashed, Hung };

  Way way = Way::Returned;
  /// Whether the registers that it must preserve are as they were.
  bool keepsRegisters = true;
  std::uint32_t result = 0;
  std::vector<Bytes> outputs;

  bool operator==(const Ending &) const = default;
};

/// What one thread runs on.
struct Worker {
  Worker(const emulator::Board &board, emulator::Translator &translator)
      : cursor(board, translator), victim(board, translator) {}

  /// It moves along the fault-free run, and each faulty one starts from a copy of it.
  emulator::Emulator cursor;
  emulator::Emulator victim;
};

/// Told how many of a stage's runs are done.
using ProgressHandler = std::function<void(const char *stage, std::size_t done, std::size_t all)>;

/// A subject in the emulator.
class Bench {
public:
  /// Throws Error unless the emulator's fault-free run is the simulator's.
  Bench(const Subject &attacked, Model chosen, std::uint64_t chosenSeed,
        ProgressHandler onProgress);

  /// The place of a slice's first byte in State::data.
  std::uint32_t offsetOf(const Slice &slice) const;
  /// The registers of the return value.
  std::uint64_t resultRegisters() const;
  /// Those that a function must leave as it found them.
  std::uint64_t preservedRegisters() const;

  /// The bits that the model may flip: all that an instruction writes, but flags only if it writes
  /// nothing else.
  unsigned flippableBits(const emulator::Footprint &footprint) const;
  /// Runs the next instruction with the model's fault. It names what it flips, if asked.
  void inject(emulator::Stepper &stepper, State &state, std::string *flipped = nullptr) const;

  /// A call that needs more is taken to hang.
  std::uint64_t stepLimit() const;
  Ending finish(emulator::Emulator &emulator) const;
  Ending endingOf(const State &state) const;

  /// Does the tasks on every core. Each worker gets its own in rising order.
  void inParallel(const char *stage, std::size_t tasks,
                  llvm::function_ref<void(std::size_t worker, std::size_t task)> perform);

  const Subject &subject;
  const Model model;
  const std::uint64_t seed;
  const emulator::Board board;
  emulator::Translator translator;
  std::deque<Worker> workers;
  /// Of the fault-free run.
  const std::uint64_t length;
  Ending right;

private:
  std::uint64_t flippableRegisters(const emulator::Footprint &footprint) const;

  ProgressHandler onProgress_;
};

/// The same number for the same two, and as good as independent for any others.
std::uint64_t chanceOf(std::uint64_t seed, std::uint64_t index);

} // namespace atomc::fault
