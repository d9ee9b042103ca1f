#pragma once

#include "check/audit.h"
#include "check/flow/secrets.h"
#include "check/flow/state.h"
#include "machine/decoder.h"

namespace atomc::audit {

/// Why the core has stopped running a path.
struct Stop {
  enum class Kind {
    Returned,
    /// The next instruction tests an unknown public value, or a secret one.
    PublicFork,
    SecretFork,
    /// The declassifier's argument is now public, and has few possible values.
    Declassified,
    /// A value is needed that the join at `origin` has lost.
    NeedsValue,
    /// The path cannot be followed; there is a finding that says why.
    Stuck,
    OutOfSteps,
  };
  Kind kind = Kind::Stuck;
  std::uint32_t origin = 0;
};

struct CallSite {
  std::uint32_t address = 0;
  std::uint32_t returnAddress = 0;
  std::uint32_t stackPointer = 0;
  std::uint32_t callee = 0;
};

/// All that tells one path from another.
struct Snapshot {
  std::uint32_t pc = 0;
  Registers registers;
  Memory::Snapshot memory;
  std::vector<CallSite> callers;
};

struct Policy {
  std::optional<std::uint32_t> declassifier;
  std::optional<std::uint32_t> locator;
  std::optional<std::uint32_t> drawer;
  std::vector<std::uint32_t> statusFunctions;
  bool secretAddresses = false;
  std::uint64_t stepLimit = ~std::uint64_t{0};
};

/// What has happened on any path.
struct Observations {
  std::vector<Finding> findings;
  /// The secrets that were computed with, and not only copied.
  Labels used = 0;
  std::uint32_t lowestStackPointer = ~0U;
  std::uint64_t steps = 0;
  /// The secrets in the declassifier's argument.
  Labels declassified = 0;
  /// The secrets in addresses that the policy allows.
  Labels addressed = 0;
  /// Whether the caller's random generator was called.
  bool drew = false;
};

enum class ByteOrder { Little, Big };

/// An abstract processor. It runs one path at a time, by the rules of an Architecture.
class Core {
public:
  Core(const Image &image, Policy policy);

  // What rules use.

  Value get(unsigned index) { return inspect(state_.registers[index]); }
  /// For `set`, `store` and `jumpThrough` only, unless it goes through `inspect`.
  Value copyOf(unsigned index) const { return state_.registers[index]; }
  Value inspect(Value copy) {
    const Value value = state_.resolve(copy);
    seen.used |= value.labels;
    return value;
  }
  void set(unsigned index, Value value) { state_.registers[index] = value; }
  /// `settled` is false between two writes that move it by halves.
  void setStackPointer(Value value, bool settled = true);

  /// Gives a copy, as `copyOf` does.
  Value load(Value address, unsigned bytes, ByteOrder order = ByteOrder::Little);
  Value loadConstant(Value address, unsigned bytes);
  void store(Value address, unsigned bytes, Value value, ByteOrder order = ByteOrder::Little);

  /// Whether a bit is set. A rule may ask once, before it has any effect: it may be run again.
  bool decide(Value condition, Finding::Kind kind) {
    return condition.known() ? condition.bits != 0 : decideUnknown(condition, kind);
  }
  void jump(std::uint32_t address) {
    if (address == current_->address)
      giveUp("loops forever");
    next_ = address;
  }
  void jumpThrough(Value codePointer);
  void call(std::uint32_t address);
  void callThrough(Value codePointer);
  void skipNext();
  /// The instruction's time depends on this operand.
  void timedBy(Value operand);
  /// Ends the path, with a finding that says why.
  [[noreturn]] void giveUp(const std::string &reason);
  /// The same finding, where the path goes on to look for further leaks.
  void noteGap(const std::string &reason);
  /// The calls under way, outermost first.
  const std::vector<CallSite> &callers() const { return callers_; }

  // What drives it.

  /// Acts as the caller of a function, once the registers and the stack pointer are set.
  void enter(std::uint32_t function);
  /// `outcome` settles the test at which a fork stopped.
  Stop run(std::optional<bool> outcome = std::nullopt);
  /// Runs one instruction, or throws Stop.
  void step();
  Snapshot snapshot();
  void restore(const Snapshot &snapshot);

  /// Adds a finding, unless there is one of its kind at that address.
  void report(Finding::Kind kind, std::uint32_t address, Labels labels, std::string message);
  std::uint32_t pc() const { return next_; }
  /// The instruction that ran last.
  std::uint32_t lastAddress() const { return current_->address; }
  /// The last instruction that stored an unknown value in this cell.
  std::optional<std::uint32_t> writerOf(std::uint32_t cell) const;
  /// The label that a status gets in place of its secrets; 0 if no function gives one.
  Labels statusLabel() const { return statusLabel_; }
  Memory &memory() { return state_.memory; }
  const Image &image() const { return image_; }
  const Architecture &chip() const { return chip_; }

  Secrets secrets;
  Observations seen;

private:
  /// The last store at an unknown offset, while a repeat of it would change nothing.
  struct Smear {
    Labels arrays = 0;
    Labels stored = 0;
    /// The cells that it changed.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  Instruction &fetch();
  void watch(const Instruction &instruction);
  void declassify();
  void locate();
  void callGenerator(Value codePointer);
  Value argument(unsigned slot);
  bool decideUnknown(Value condition, Finding::Kind kind);
  /// Throws NeedsValue if this public value would be known but for a join.
  void recover(Value value) const;
  std::uint32_t knownAddress(Value value, Finding::Kind kind, const std::string &use);
  std::uint32_t codeAddress(Value codePointer);
  void returnTo(std::uint32_t address);
  void labelResultOf(std::uint32_t function);

  /// The index of the first of these cells; nothing if they are not RAM.
  std::optional<std::uint32_t> cellsAt(std::uint32_t address, std::uint32_t bytes);
  /// Reports it, or notes it as declared. Gives the secrets in the address.
  Labels checkAddress(Value address, const char *access);
  Value loadUnknown(Value address, unsigned bytes, bool constantsOnly);
  void storeUnknown(Value address, unsigned bytes, Value value);
  bool storeAtEach(Value address, unsigned bytes, Labels stored);
  void mayHold(std::uint32_t cell, Labels stored);
  [[noreturn]] void outsideMemory(const char *access, std::uint32_t address);

  const Image &image_;
  const Architecture &chip_;
  Policy policy_;
  Decoder decoder_;
  State state_;
  Instruction *current_ = nullptr;
  std::uint32_t next_ = 0;
  /// Whether the path was restored here, so that it may be inside an IT block.
  bool resumed_ = false;
  bool atRestoredInstruction_ = false;
  /// Whether the declassifier has been given an unknown value in this call.
  bool forked_ = false;
  std::vector<CallSite> callers_;
  std::optional<bool> outcome_;
  /// Whether a secret branch has been met twice, so that the paths are only sampled.
  bool sampling_ = false;
  /// The way that each secret branch went last.
  std::unordered_map<std::uint32_t, bool> sampled_;
  /// For each finding, its position and the secrets that it names.
  std::map<std::pair<Finding::Kind, std::uint32_t>, std::pair<std::size_t, Labels>> reported_;
  Smear smear_;
  Labels statusLabel_ = 0;
  /// For each cell, one more than `writerOf`.
  std::vector<std::uint32_t> writers_;
};

} // namespace atomc::audit
