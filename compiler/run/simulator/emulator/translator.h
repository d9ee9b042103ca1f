#pragma once

#include "run/simulator/emulator/state.h"

#include <atomic>
#include <memory>
#include <span>

namespace atomc::emulator {

/// Turns blocks of a board's code into the host's. A block ends where a Footprint says so, outside
/// any IT block. Any number of threads may share a translator.
class Translator {
public:
  /// Runs blocks until the next is not translated, or would pass Processor::limit. It gives false
  /// if one meets anything unusual, such as a stray address. Processor::count is then that of the
  /// block's start, and the rest of the state is lost.
  using Block = bool (*)(Processor *processor, std::uint8_t *data);

  explicit Translator(const Board &board);
  ~Translator();

  /// Of an address below Board::codeEnd.
  Block blockAt(std::uint32_t address) const {
    return blocks_[address / 2].load(std::memory_order_acquire);
  }
  bool has(std::uint32_t address) const { return blockAt(address) != untranslated; }
  /// Does nothing while another thread translates.
  void translate(std::span<const std::uint32_t> addresses);

private:
  struct Compiler;

  static bool untranslated(Processor * /*processor*/, std::uint8_t * /*data*/) { return true; }

  const Board &board_;
  std::vector<std::atomic<Block>> blocks_;
  std::atomic_flag busy_;
  std::unique_ptr<Compiler> compiler_;
};

} // namespace atomc::emulator
