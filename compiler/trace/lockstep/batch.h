#pragma once

#include "machine/image.h"
#include "run/simulator/protocol.h"
#include "trace/lockstep/lanes.h"

#include <memory>

namespace atomc::lockstep {

/// By model: the Hamming weight of what an instruction writes, and its distance.
template <class Value> using Both = std::array<Value, 2>;

/// The sum of some levels and that of their squares, for up to 100,000 traces. They share a word,
/// since there are four for each instruction of a trace.
class LevelSum {
public:
  void add(std::uint64_t plain, std::uint64_t squares) { both_ += squares << plainBits | plain; }
  std::uint64_t plain() const { return both_ & machine::lowBits(plainBits); }
  std::uint64_t squares() const { return both_ >> plainBits; }

private:
  static constexpr unsigned plainBits = 26;
  std::uint64_t both_ = 0;
};

/// The call in the first lane, as a simulator has run it. What it points to must outlive a Runner.
struct Reference {
  const machine::Architecture *architecture = nullptr;
  simulator::Start start;
  std::span<const std::uint32_t> addresses;
  /// They stop at 255.
  Both<std::span<const std::uint8_t>> levels;
};

/// The calls take different paths or addresses, or the rules do not cover what they do.
struct OutOfStep {};

/// Follows the words of a run.
class Observer {
public:
  virtual ~Observer() = default;

  // These give the Word::origin. Memory is the RAM, by its offset.
  virtual std::uint32_t readRegister(unsigned index) = 0;
  virtual std::uint32_t readMemory(std::uint32_t offset, unsigned bytes) = 0;
  /// Only a general register `shows` in a trace. Memory always does.
  virtual void writeRegister(unsigned index, Word before, Word value, bool shows) = 0;
  virtual void writeMemory(std::uint32_t offset, unsigned bytes, Word before, Word value) = 0;
  /// It is `linking` if it calls or returns.
  virtual void endInstruction(bool linking) = 0;
};

/// One for each buffer of a call.
using Buffers = std::vector<simulator::Bytes>;

struct Batch {
  /// Fewer than mostLanes calls, which differ from the reference only in what their buffers hold.
  std::span<const Buffers> calls;
  /// If given, each instruction adds its levels to an entry.
  Both<std::vector<LevelSum>> *sums = nullptr;
  /// For each write that shows, in order, or for none: bit m takes it out of the level of model m.
  /// What an instruction loses so goes to the next of the entries after the last instruction's.
  std::span<const std::uint8_t> apart;
  /// Makes every call take the path and the addresses of the reference.
  bool forced = false;
  Observer *observer = nullptr;
};

/// Runs the instructions' rules on many calls at once. The first lane repeats the reference, and
/// must have its levels, so the rules are held against the simulator on the very code.
class Runner {
public:
  Runner(const machine::Image &image, Reference reference);
  ~Runner();

  /// Throws OutOfStep, and then the sums are of no use.
  void run(const Batch &batch);

private:
  class Core;
  std::unique_ptr<Core> core_;
};

} // namespace atomc::lockstep
