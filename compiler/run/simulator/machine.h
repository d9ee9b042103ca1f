#pragma once

#include "machine/image.h"
#include "run/simulator/protocol.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>

namespace atomc::simulator {

using machine::Image;
using machine::Segment;
using machine::Symbol;

inline std::string hexAddress(std::uint32_t address) {
  return "0x" + llvm::utohexstr(address, /*LowerCase=*/true);
}

/// The symbol of that name, or a Fault.
inline const Symbol &symbolOf(const Image &image, const std::string &name) {
  const auto found = std::ranges::find(image.symbols, name, &Symbol::name);
  if (found == image.symbols.end())
    throw Fault("the image has no symbol '" + name + "'");
  return *found;
}

/// The state before an instruction runs.
struct Step {
  std::uint32_t address = 0;
  /// The lowest address of the stack that is in use.
  std::uint32_t stackPointer = 0;
  /// Machine::cycles() so far.
  std::uint64_t cycles = 0;
  /// Whether an interrupt could be taken here.
  bool interruptible = true;
};

/// Watches a run. It never throws, so a simulator's C callbacks may call it.
class Observer {
public:
  virtual ~Observer() = default;

  /// Before each instruction; false ends the run without running it.
  virtual bool beforeInstruction(const Step &step) = 0;
  /// With `wantsAccesses`: the current instruction reads or writes memory at this address.
  virtual void accessed(std::uint32_t /*address*/, bool /*write*/) {}
  /// With `wantsWrites`: the current instruction replaces the value of a general register or of
  /// memory. It is reported before the next beforeInstruction, or before the run ends.
  virtual void wrote(std::uint32_t /*before*/, std::uint32_t /*after*/) {}

  bool wantsAccesses = false;
  bool wantsWrites = false;
  /// Set by beforeInstruction, it makes the machine pass over that instruction, as a glitch would.
  bool skipping = false;
};

struct AddressRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool contains(std::uint32_t address) const { return address - begin < size(); }
};

/// What a simulated call needs to know beside the Architecture.
struct Platform {
  /// Of buffers.
  unsigned alignment = 1;
  /// As the program's pointers address it. The stack grows down from its end.
  AddressRange ram;
  /// The general registers are r0 up to r(registerCount - 1).
  unsigned registerCount = 0;
  /// Those that a function must leave as it found them.
  std::vector<unsigned> preservedRegisters;
};

/// A simulated processor with its memory. Errors are thrown as a Fault.
class Machine {
public:
  explicit Machine(const target::Target &chip)
      : architecture_(machine::architectureOf(*chip.core)) {}
  virtual ~Machine() = default;
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;

  const machine::Architecture &architecture() const { return architecture_; }
  const Platform &platform() const { return platform_; }

  /// Puts the image's code, constants and initial values in flash. Called once.
  virtual void load(const Image &image) = 0;

  /// RAM.
  virtual void read(std::uint32_t address, std::span<std::uint8_t> bytes) const = 0;
  virtual void write(std::uint32_t address, std::span<const std::uint8_t> bytes) = 0;

  virtual std::uint32_t reg(unsigned index) const = 0;
  virtual void setReg(unsigned index, std::uint32_t value) = 0;
  /// The status register, in the chip's own layout.
  virtual std::uint32_t flags() const = 0;
  virtual void setFlags(std::uint32_t value) = 0;
  /// As Step::stackPointer.
  virtual std::uint32_t stackPointer() const = 0;
  /// Only differences matter.
  virtual std::uint64_t cycles() const = 0;

  /// Does what a C caller does, up to the jump to `function`, on an empty stack and with interrupts
  /// enabled. Every argument has its width. Returns the stack pointer as it is before the call
  /// instruction, and must be after the return.
  virtual std::uint32_t beginCall(std::uint32_t function, std::span<const Integer> arguments) = 0;
  /// Runs until the function returns or the observer ends the run. A crash is a Fault.
  virtual void run(Observer &observer) = 0;
  /// The return value of 1, 2 or 4 bytes. Its other bits may be anything.
  virtual std::uint32_t result(unsigned bytes) const = 0;

protected:
  const machine::Architecture &architecture_;
  Platform platform_;
};

} // namespace atomc::simulator
