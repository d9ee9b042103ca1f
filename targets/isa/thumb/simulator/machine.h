#pragma once

#include "machine/decoder.h"
#include "run/simulator/machine.h"
#include "targets/isa/thumb/simulator/timing.h"

#include <array>

struct uc_struct;

namespace atomc::simulator::cortex_m {

/// A Cortex-M in Unicorn. Its cycles are a model: see Timing.
class CortexMachine final : public Machine {
public:
  /// With `externalRam`, it has 256 KB of RAM whatever the core.
  explicit CortexMachine(const target::Target &chip, bool externalRam = false);
  ~CortexMachine() override;

  void load(const Image &image) override;
  void read(std::uint32_t address, std::span<std::uint8_t> bytes) const override;
  void write(std::uint32_t address, std::span<const std::uint8_t> bytes) override;
  /// These two also reach sp, lr and pc, as 13 to 15.
  std::uint32_t reg(unsigned index) const override;
  void setReg(unsigned index, std::uint32_t value) override;
  /// The APSR: N, Z, C, V and Q from bit 31 down, and GE in bits 16 to 19.
  std::uint32_t flags() const override;
  void setFlags(std::uint32_t value) override;
  std::uint32_t stackPointer() const override { return reg(stackRegister); }
  std::uint64_t cycles() const override { return step_.cycles; }
  std::uint32_t beginCall(std::uint32_t function, std::span<const Integer> arguments) override;
  void run(Observer &observer) override;
  std::uint32_t result(unsigned /*bytes*/) const override { return reg(0); }

  // For running single instructions.
  void writeFlash(std::uint32_t address, std::span<const std::uint8_t> bytes);
  /// Runs `count` instructions from `address`, the untaken ones of an IT block included, and
  /// returns the address of the next. It must not end inside an IT block.
  std::uint32_t step(std::uint32_t address, unsigned count = 1);

private:
  uc_struct *openEngine(bool watchMemory);
  void chooseEngine(bool watchMemory);
  std::size_t ramOffset(std::uint32_t address, std::size_t size) const;
  const Timing &timingAt(std::uint32_t address);

  // Unicorn calls these, so they throw nothing.
  void onInstruction(std::uint32_t address);
  void onAccess(std::uint32_t address, unsigned bytes, bool write, std::uint32_t value);
  void retire(std::uint32_t next);
  bool announce(std::uint32_t address);
  std::string refusal(std::uint32_t address);
  void reportRegisters(unsigned written);
  /// Ends the run, with a Fault if there is a message.
  void halt(std::string_view fault = {});

  machine::Decoder decoder_;
  Bytes flash_;
  Bytes ram_;
  /// For each halfword of the flash, once it has been run.
  std::vector<Timing> timings_;
  /// Unicorn compiles its hooks into the code, and those on memory are slow. So one engine has
  /// them and one has not; they share the memory.
  std::array<uc_struct *, 2> engines_{};
  uc_struct *engine_ = nullptr;

  Observer *observer_ = nullptr;
  Step step_;
  std::uint32_t start_ = 0;
  /// Those of the instruction at step_.address, while it runs.
  const Timing *running_ = nullptr;
  /// Those of the instruction before it, if the two can overlap.
  const Timing *previous_ = nullptr;
  /// The instructions of the current IT block that are yet to start.
  unsigned conditionals_ = 0;
  std::array<std::uint32_t, programRegister> registers_{};
  bool halted_ = false;
  std::string fault_;
};

} // namespace atomc::simulator::cortex_m
