#pragma once

#include "machine/effects.h"
#include "run/simulator/machine.h"

struct avr_t;

namespace atomc::simulator::avr {

/// An AVR in libsimavr. Its data addresses below the RAM are the registers and the I/O
/// space, and `read` and `write` reach those too.
class AvrMachine final : public Machine {
public:
  /// With `externalRam`, RAM fills nearly all of the 64 KB data space, at the speed of the
  /// internal.
  explicit AvrMachine(const target::Target &chip, bool externalRam = false);
  ~AvrMachine() override;

  void load(const Image &image) override;
  void read(std::uint32_t address, std::span<std::uint8_t> bytes) const override;
  void write(std::uint32_t address, std::span<const std::uint8_t> bytes) override;
  std::uint32_t reg(unsigned index) const override;
  void setReg(unsigned index, std::uint32_t value) override;
  std::uint32_t flags() const override;
  void setFlags(std::uint32_t value) override;
  /// One more than the SP register, which points at free memory.
  std::uint32_t stackPointer() const override;
  std::uint64_t cycles() const override;
  std::uint32_t beginCall(std::uint32_t function, std::span<const Integer> arguments) override;
  void run(Observer &observer) override;
  std::uint32_t result(unsigned bytes) const override;

  // For running single instructions. Code addresses count bytes.
  void writeFlash(std::uint32_t address, std::span<const std::uint8_t> bytes);
  void setStackPointer(std::uint32_t address);
  std::uint32_t programCounter() const;
  void setProgramCounter(std::uint32_t address);
  /// Runs one instruction. An invalid one, or an access past the RAM, is a Fault.
  void step();

private:
  using Effects = machine::Effects;

  std::uint16_t dataWord(std::uint32_t address) const;
  const Effects &nextEffects();
  Effects decodeNext();
  std::uint32_t checkedAddress(const Effects &effects) const;
  void execute();
  void executeReportingWrites(const Effects &effects, std::uint32_t address, Observer &observer);
  void checkRange(std::uint32_t address, std::size_t size) const;

  avr_t *core_;
  machine::Decoder decoder_;
  /// A call returns to the last word of the flash.
  std::uint32_t returnAddress_;
  /// For each word of the flash, once it has been run.
  std::vector<std::optional<Effects>> effects_;
};

} // namespace atomc::simulator::avr
