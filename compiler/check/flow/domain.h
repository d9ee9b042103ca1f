#pragma once

#include "check/audit.h"
#include "check/flow/secrets.h"
#include "check/flow/state.h"
#include "check/power/domain.h"
#include "machine/image.h"
#include "machine/interpreter.h"

#include <map>
#include <memory>
#include <set>
#include <tuple>

namespace atomc::audit {

using machine::Architecture;
using machine::ByteOrder;
using machine::Image;
using machine::Instruction;
using machine::Section;
using machine::Symbol;

/// Why the core has stopped running a path.
struct Stop {
  enum class Kind {
    Returned,
    /// The next instruction tests an unknown public value, or a secret one.
    PublicFork,
    SecretFork,
    /// The declassifier's argument is now public, and has few possible values.
    Declassified,
    /// The worker of `origin`, as in CallSite, has returned a status that is to become public.
    Status,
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
  /// If the callee's status is public, a number for it and its result. Else 0.
  std::uint32_t worker = 0;
  /// If the callee is a schedule of an operation, the address of its result.
  std::optional<std::uint32_t> scheduleResult;
  /// The jumps to the start of a function that this call has made since, the latest last.
  std::vector<std::uint32_t> tailCalls;
};

/// A cell of the stack, and an instruction that may have stored the secret that it holds.
struct SecretStore {
  std::uint32_t cell = 0;
  std::uint32_t writer = 0;

  auto operator<=>(const SecretStore &) const = default;
};

/// All that tells one path from another.
struct Snapshot {
  std::uint32_t pc = 0;
  Registers registers;
  Memory::Snapshot memory;
  std::vector<CallSite> callers;
  /// Sorted. It is kept only where a leftover may be waived.
  std::vector<SecretStore> stores;
};

/// A function that the audit acts on when it begins; see Request.
struct Helper {
  enum class Role { Declassifier, Locator, Revealer, Encoder };
  std::uint32_t address = 0;
  Role role = Role::Declassifier;
  std::string name;
};

/// See PublicStatus.
struct Worker {
  std::uint32_t address = 0;
  std::string code;
  bool zeroesResult = false;
};

struct Policy {
  std::vector<Helper> helpers;
  std::vector<std::uint32_t> drawers;
  std::vector<std::uint32_t> statusFunctions;
  std::vector<Worker> workers;
  std::vector<Waiver> waivers;
  bool followsEveryBranch = false;
  bool secretAddresses = false;
  std::uint64_t stepLimit = ~std::uint64_t{0};
  /// As in Request. Without a key, the power domain does not run.
  std::string key;
  bool keyArithmetic = false;
  std::vector<std::uint32_t> callees;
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
  /// As in Report.
  bool calledSchedule = false;
  bool doubtsSchedule = false;
  /// The names of the declassifiers that were given a secret, and of the revealers that ran.
  std::set<std::string> declassifiers;
  std::set<std::string> revealers;
  /// The generated code with a public status that was called.
  std::set<std::string> calledCode;
};

/// The domain of the flow audit. It runs one path at a time.
///
/// A path with no finding has had no secret label in any condition, target, address or timed
/// operand. By the invariant of Value, all runs that it stands for and that agree in their public
/// inputs then take the same instructions and addresses, apart from what the Policy declares.
/// Whatever cannot be followed is a finding too, so it never passes for clean.
class FlowDomain : public machine::Interpreter<FlowDomain> {
public:
  using Word = Value;

  /// Tests may give other rules than those of the image's instruction set.
  FlowDomain(const Image &image, Policy policy,
             const machine::Semantics<FlowDomain> *semantics = nullptr);

  // What rules use; see machine/domain.h.

  Value get(unsigned index) { return inspect(state_.registers[index]); }
  /// For `set`, `store` and `jumpThrough` only, unless it goes through `inspect`.
  Value copyOf(unsigned index) const { return state_.registers[index]; }
  Value inspect(Value copy) {
    const Value value = state_.resolve(copy);
    seen.used |= value.labels;
    return value;
  }
  void set(unsigned index, Value value) {
    if (power_)
      power_->noteSet(index, value);
    state_.registers[index] = value;
  }
  /// Where most of an AVR's time goes: no flag of a wholly unknown result is worth working out.
  bool approximateFlags(std::initializer_list<unsigned> flags, Value result, unsigned width) {
    if (result.unknown != lowBits(width))
      return false;
    for (const unsigned flag : flags)
      set(flag, {0, 1, result.labels, result.origin});
    return true;
  }
  void setStackPointer(Value value, bool settled = true);

  /// Gives a copy, as `copyOf` does.
  Value load(Value address, unsigned bytes, ByteOrder order = ByteOrder::Little);
  Value loadProgram(Value address, unsigned bytes);
  void store(Value address, unsigned bytes, Value value, ByteOrder order = ByteOrder::Little);

  bool decide(Value condition, machine::Choice choice) {
    return condition.known() ? condition.bits != 0 : decideUnknown(condition, choice);
  }
  void jump(std::uint32_t address) {
    Interpreter::jump(address);
    if (mayStartFunction_[address % mayStartFunction_.size()])
      noteTailCall(address);
  }
  void jumpThrough(Value codePointer);
  void call(std::uint32_t address);
  void callThrough(Value codePointer);
  void timedBy(Value operand);
  /// Ends the path, with a finding that says why.
  [[noreturn]] void giveUp(const std::string &reason);
  /// The same finding, where the path goes on to look for further leaks.
  void noteGap(const std::string &reason);
  void beginInstruction(const Instruction &instruction) {
    ++state_.work;
    ++seen.steps;
    if (mayStartHelper_[instruction.address % mayStartHelper_.size()])
      enterHelper(instruction.address);
    if (power_)
      power_->beginInstruction();
  }
  void endInstruction(const Instruction &instruction) {
    if (power_)
      power_->settle(instruction);
  }
  /// The calls under way, outermost first.
  const std::vector<CallSite> &callers() const { return callers_; }

  // What drives it.

  /// Acts as the caller of a function, once the registers and the stack pointer are set.
  void enter(std::uint32_t function);
  /// `outcome` settles the test at which a fork stopped.
  Stop run(std::optional<bool> outcome = std::nullopt);
  /// Takes one of the two ways on from a Stop of the kind Status.
  void assumeStatus(std::uint32_t worker, bool failed);
  Snapshot snapshot();
  void restore(const Snapshot &snapshot);

  /// Adds a finding, unless there is one of its kind at that address. Tells whether it is waived.
  bool report(Finding::Kind kind, std::uint32_t address, Labels labels, std::string message);
  /// The instruction that ran last.
  std::uint32_t lastAddress() const { return current_->address; }
  /// The last instruction that stored an unknown value in this cell.
  std::optional<std::uint32_t> writerOf(std::uint32_t cell) const;
  /// Those to blame for a secret in this cell of the stack, on the path that was just restored.
  std::vector<std::uint32_t> writersOfLeftover(std::uint32_t cell) const;
  /// Whether a waiver tells findings apart by their callers.
  bool waivesByCallers() const { return waivesByCallers_; }
  /// The label that a status gets in place of its secrets, or the result of a call that has failed.
  /// It is 0 if no function gives a status.
  Labels statusLabel() const { return statusLabel_; }
  Memory &memory() { return state_.memory; }
  const Image &image() const { return image_; }
  /// Null unless the policy names a key.
  const power::PowerDomain *power() const { return power_.get(); }

  Secrets secrets;
  Observations seen;

private:
  /// The last store at an unknown offset, while a repeat of it would change nothing.
  struct WeakUpdate {
    Labels arrays = 0;
    Labels stored = 0;
    /// The cells that it changed.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  /// All calls of one worker with the same pointers.
  struct WorkerCall {
    std::uint32_t address = 0;
    /// For each argument that may be the result, the bytes from there on that were written.
    std::map<std::uint32_t, std::vector<bool>> written;
  };

  Finding findingAt(Finding::Kind kind, std::uint32_t address, Labels labels);
  std::optional<std::size_t> waiverFor(Finding::Kind kind, std::uint32_t address, Labels labels);
  void noteTailCall(std::uint32_t address);
  const Region &stackRegion();
  std::vector<SecretStore> secretStores();

  void enterHelper(std::uint32_t address);
  void declassify(const Helper &helper);
  void locate();
  void reveal();
  void encode();
  void leaveFunction();
  std::optional<std::uint32_t> beginSchedule(std::uint32_t function);
  void endSchedule(std::uint32_t result);
  void noteDoubt();
  /// The power domain cannot tell what this access reads or replaces.
  void loseKey();
  void callGenerator(Value codePointer);
  Value argument(unsigned slot);
  bool decideUnknown(Value condition, machine::Choice choice);
  /// Throws NeedsValue if this public value would be known but for a join.
  void recover(Value value) const;
  std::uint32_t knownAddress(Value value, Finding::Kind kind, const std::string &use);
  std::uint32_t codeAddress(Value codePointer);
  void returnTo(std::uint32_t address);

  std::uint32_t beginWorker(std::uint32_t function);
  void noteOutput(std::uint32_t address, unsigned bytes);
  void labelResultOf(const CallSite &site);
  /// The `int` that a function has returned.
  Value result();
  void setResult(Value value);
  std::uint32_t statusSign() const { return 1U << (8 * architecture_.pointerBytes - 1); }

  /// The index of the first of these cells; nothing if they are not RAM.
  std::optional<std::uint32_t> cellsAt(std::uint32_t address, std::uint32_t bytes);
  /// Reports it, or notes it as declared. Gives the secrets in the address.
  Labels checkAddress(Value address, const char *access);
  Value loadConstant(Value address, unsigned bytes);
  Value loadUnknown(Value address, unsigned bytes, bool constantsOnly);
  void storeUnknown(Value address, unsigned bytes, Value value);
  bool storeAtEach(Value address, unsigned bytes, Labels stored);
  void mayHold(std::uint32_t cell, Labels stored);
  [[noreturn]] void outsideMemory(const char *access, std::uint32_t address);

  const Image &image_;
  Policy policy_;
  /// By the low bits of an address, so that most instructions need no search.
  std::array<bool, 4096> mayStartHelper_{};
  std::array<bool, 4096> mayStartFunction_{};
  bool waivesByCallers_ = false;
  State state_;
  std::unique_ptr<power::PowerDomain> power_;
  /// The encoder's input as it was, while nothing has been stored there.
  Run encoded_;
  bool atRestoredInstruction_ = false;
  /// Whether the declassifier has been given an unknown value in this call.
  bool forked_ = false;
  std::vector<CallSite> callers_;
  std::optional<bool> outcome_;
  /// Whether a secret branch has been met twice, so that the paths are only sampled.
  bool sampling_ = false;
  /// The way that each secret branch went last.
  std::unordered_map<std::uint32_t, bool> sampled_;
  /// By a finding's kind, address and waiver: its position, and the secrets that it names.
  std::map<std::tuple<Finding::Kind, std::uint32_t, std::optional<std::size_t>>,
           std::pair<std::size_t, Labels>>
      reported_;
  std::unordered_map<std::uint32_t, std::string> functionNames_;
  std::vector<WorkerCall> workerCalls_;
  /// The worker, as in CallSite, that this instruction has returned from with a secret status.
  std::uint32_t returnedWorker_ = 0;
  WeakUpdate weakUpdate_;
  Labels statusLabel_ = 0;
  /// Those of the path when it was last restored.
  std::vector<SecretStore> stores_;
};

} // namespace atomc::audit
