#include "run/simulator/emulator/emulator.h"

namespace atomc::emulator {
namespace {

/// Translating a block takes about as long as stepping through it so many times.
constexpr std::uint32_t hotArrivals = 4096;
/// Each translation has a fixed cost, so it takes along the blocks that will soon be hot.
constexpr std::uint32_t warmArrivals = hotArrivals / 8;
/// One stray access is seldom the last.
constexpr std::uint64_t stepsAfterUnusual = 1024;

} // namespace

Emulator::Emulator(const Board &board, Translator &translator)
    : stepper(board), board_(board), translator_(translator), arrivals_(board.codeEnd / 2 + 1) {}

void Emulator::start(Origin origin) {
  origin_ = std::move(origin);
  origin_(state);
  atBlock_ = false;
}

void Emulator::settle() {
  settled_ = state;
  origin_ = [this](State &restored) { restored = settled_; };
  atBlock_ = false;
}

void Emulator::noteArrival() {
  if (translator_.has(state.pc) || ++arrivals_[state.pc / 2] % hotArrivals != 0)
    return;
  std::vector<std::uint32_t> warm;
  for (std::uint32_t half = 0; half < arrivals_.size(); ++half)
    if (arrivals_[half] >= warmArrivals && !translator_.has(2 * half))
      warm.push_back(2 * half);
  translator_.translate(warm);
}

Stop Emulator::stepBlocks(std::uint64_t limit, std::uint64_t least) {
  const std::uint64_t first = state.count;
  bool ended = false;
  for (atBlock_ = false; state.pc != board_.returnAddress;) {
    if (state.count >= limit || (atBlock_ && state.count - first >= least))
      return Stop::Paused;
    const Footprint &footprint = stepper.step(state);
    if (footprint.crashed)
      return Stop::Crashed;
    ended = (ended && !atBlock_) || footprint.endsBlock;
    atBlock_ = ended && state.conditionals == 0;
  }
  return Stop::Returned;
}

Stop Emulator::runTo(std::uint64_t count) {
  Stop stop = Stop::Paused;
  do {
    if (state.conditionals == 0 && state.pc < board_.codeEnd) {
      const std::uint64_t before = state.count;
      state.limit = count;
      if (!translator_.blockAt(state.pc)(&state, state.data.data())) {
        // Runs repeat exactly, so this one comes to the same block again, and stops before it.
        const std::uint64_t unusual = state.count;
        origin_(state);
        runTo(unusual);
        stop = stepBlocks(count, stepsAfterUnusual);
        if (stop == Stop::Paused)
          settle();
        continue;
      }
      if ((atBlock_ || state.count != before) && state.pc < board_.codeEnd)
        noteArrival();
    }
    stop = stepBlocks(count, 0);
  } while (stop == Stop::Paused && state.count < count);
  return stop;
}

} // namespace atomc::emulator
