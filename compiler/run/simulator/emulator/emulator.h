#pragma once

#include "run/simulator/emulator/stepper.h"
#include "run/simulator/emulator/translator.h"

#include <functional>

namespace atomc::emulator {

enum class Stop { Paused, Returned, Crashed };

/// One thread's runs. It steps through code until that has proved hot, and then has it translated.
class Emulator {
public:
  /// Sets a state. It may be asked again, and must then set the same.
  using Origin = std::function<void(State &)>;

  Emulator(const Board &board, Translator &translator);

  void start(Origin origin);
  /// The present state becomes the origin. That must follow any change to it.
  void settle();
  /// Runs until the function returns, or State::count is this.
  Stop runTo(std::uint64_t count);

  State state;
  Stepper stepper;

private:
  /// Steps to the end of a block, after at least so many instructions.
  Stop stepBlocks(std::uint64_t limit, std::uint64_t least);
  void noteArrival();

  const Board &board_;
  Translator &translator_;
  Origin origin_;
  State settled_;
  /// How often each block has been stepped through.
  std::vector<std::uint32_t> arrivals_;
  bool atBlock_ = false;
};

} // namespace atomc::emulator
