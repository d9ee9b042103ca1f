#pragma once

#include "run/simulator/client.h"
#include "run/simulator/leakage_writer.h"
#include "run/simulator/machine.h"

namespace atomc::simulator {

/// Measures one call, enforces its limits, and plays the interrupts.
class Monitor final : public Observer {
public:
  /// `stack` is the memory that the stack may use.
  Monitor(Machine &machine, const Image &image, const Call &call, AddressRange stack,
          ProgressHandler onProgress);

  bool beforeInstruction(const Step &step) override;
  void accessed(std::uint32_t address, bool write) override;
  void wrote(std::uint32_t before, std::uint32_t after) override;

  /// The address of the instruction that ran last.
  std::uint32_t position() const { return position_; }
  /// Whether the run has ended at Leakage::limit.
  bool cutShort() const { return cutShort_; }
  /// The measurements once the run has ended, or the Fault that made the monitor end it.
  Outcome finish();

private:
  /// What is known of one code address.
  struct Site {
    std::uint64_t arrivals = 0;
    std::uint64_t cycles = 0;
    bool counted = false;
    const Watch *watch = nullptr;
    std::uint64_t count = 0;
  };

  /// Instructions are aligned to two bytes on every target.
  Site &site(std::uint32_t address) { return sites_[(address - code_.begin) / 2]; }
  bool stop(std::string reason, bool exhausted = false);
  bool handleEvents(const Step &step);
  void interrupt(std::uint32_t stackPointer);
  void countArrival(Site &here);
  bool copyWatched(const Watch &watch);
  std::map<std::string, std::uint64_t> counts();
  std::vector<ProfileEntry> profile();

  Machine &machine_;
  const Image &image_;
  const Call &call_;
  ProgressHandler onProgress_;
  AddressRange stack_;
  AddressRange code_;
  std::vector<Site> sites_;

  std::uint32_t position_;
  std::uint32_t lowestStack_;
  std::uint64_t instructions_ = 0;
  std::uint64_t firstCycle_;
  std::uint64_t lastCycle_;
  /// Instruction counts at which something is due. The first is the least of all.
  std::uint64_t nextEvent_ = 0;
  std::uint64_t nextProgress_;
  std::uint64_t nextInterrupt_;
  std::string stopReason_;
  bool exhausted_ = false;

  std::uint64_t instructionDigest_ = 0;
  std::uint64_t dataDigest_ = 0;
  std::optional<LeakageWriter> leakage_;
  bool cutShort_ = false;
  std::map<std::string, std::vector<Bytes>> watched_;
  std::map<std::uint32_t, std::vector<std::uint64_t>> positions_;
};

} // namespace atomc::simulator
