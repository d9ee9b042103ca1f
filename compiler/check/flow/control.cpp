#include "check/flow/domain.h"

#include "targets/isa/semantics.h"

#include <algorithm>
#include <cassert>
#include <utility>

// The flow of control. Loads and stores are in accesses.cpp.

namespace atomc::audit {
namespace {

/// A declassified value with no more unknown bits than this is followed value by value.
constexpr int enumeratedBits = 3;

} // namespace

FlowDomain::FlowDomain(const Image &image, Policy policy,
                       const machine::Semantics<FlowDomain> *semantics)
    : Interpreter(*image.architecture,
                  semantics ? *semantics : machine::semanticsOf<FlowDomain>(*image.architecture),
                  [&image](std::uint32_t address) { return image.codeAt(address); }),
      image_(image), policy_(std::move(policy)), state_(architecture_) {
  for (const machine::RegisterInfo &info : architecture_.registers)
    if (info.width > 32)
      throw Error("the audit follows registers of at most 32 bits", "");
  for (const Helper &helper : policy_.helpers)
    mayStartHelper_[helper.address % mayStartHelper_.size()] = true;
  for (const Symbol &symbol : image.symbols)
    mayStartFunction_[symbol.address % mayStartFunction_.size()] |= symbol.code;
  waivesByCallers_ = std::ranges::any_of(
      policy_.waivers, [](const Waiver &waiver) { return !waiver.callers.empty(); });
  state_.replaysWriters =
      policy_.followsEveryBranch ||
      std::ranges::count(policy_.waivers, Finding::Kind::StackLeftover, &Waiver::kind) != 0;
  if (!policy_.statusFunctions.empty())
    statusLabel_ = secrets.labelFor("status, before it is returned");
  else if (!policy_.workers.empty())
    statusLabel_ = secrets.labelFor("result, of a call that has failed");
  if (!policy_.key.empty())
    power_ = std::make_unique<power::PowerDomain>(
        state_, architecture_, [this](Finding::Kind kind, const std::string &message) {
          // A counter that a join has lost may be to blame, as when it says which code to read.
          for (const Value &value : state_.registers)
            if (value.labels == 0 && !value.known() && formOf(value) == Form::None)
              recover(value);
          report(kind, current_->address, secrets.labelFor(policy_.key), message);
        });
  if (power_ && policy_.keyArithmetic)
    power_->expectKeyArithmetic();
}

void FlowDomain::enter(std::uint32_t function) {
  // A replayed call would not count towards this function's stack.
  state_.forgetCalls();
  state_.writers.assign(state_.memory.size(), 0);
  stores_.clear();
  callers_.clear();
  forked_ = false;
  startAt(function, /*resumes=*/false);
  weakUpdate_ = {};
  set(architecture_.link, constant(architecture_.codePointer(architecture_.placement.exit)));
  semantics_.enter(*this);
}

Stop FlowDomain::run(std::optional<bool> outcome) {
  try {
    outcome_ = outcome;
    returnedWorker_ = 0;
    atRestoredInstruction_ = true;
    for (; next_ != architecture_.placement.exit;
         outcome_.reset(), atRestoredInstruction_ = false) {
      if (state_.work >= policy_.stepLimit) {
        report(Finding::Kind::Incomplete, next_, 0,
               "is where the audit reached its limit of " + std::to_string(policy_.stepLimit) +
                   " steps");
        throw Stop{Stop::Kind::OutOfSteps};
      }
      step();
      if (returnedWorker_ != 0) {
        state_.abandonRecordings();
        return {Stop::Kind::Status, std::exchange(returnedWorker_, 0)};
      }
    }
  } catch (const Stop &stop) {
    state_.abandonRecordings();
    next_ = current_->address;
    return stop;
  }
  state_.abandonRecordings();
  return {Stop::Kind::Returned};
}

Snapshot FlowDomain::snapshot() {
  return {next_, state_.registers, state_.memory.snapshot(), callers_, secretStores()};
}

void FlowDomain::restore(const Snapshot &snapshot) {
  startAt(snapshot.pc, /*resumes=*/true);
  state_.registers = snapshot.registers;
  state_.memory.restore(snapshot.memory);
  state_.work += snapshot.memory.size() * 4;
  callers_ = snapshot.callers;
  stores_ = snapshot.stores;
  if (state_.replaysWriters) {
    const Region &stack = stackRegion();
    std::fill_n(state_.writers.begin() + stack.first + stack.lowestAccess,
                stack.size - stack.lowestAccess, 0);
  }
  weakUpdate_ = {};
  encoded_.cells.clear();
  if (power_)
    power_->forget();
}

void FlowDomain::enterHelper(std::uint32_t address) {
  const auto helper = std::ranges::find(policy_.helpers, address, &Helper::address);
  if (helper == policy_.helpers.end())
    return;
  switch (helper->role) {
  case Helper::Role::Declassifier:
    return declassify(*helper);
  case Helper::Role::Locator:
    return locate();
  case Helper::Role::Revealer:
    seen.revealers.insert(helper->name);
    return reveal();
  case Helper::Role::Encoder:
    return encode();
  }
}

/// Only here and in `assumeStatus` are labels dropped. The report names the secrets that they stood
/// for.
void FlowDomain::declassify(const Helper &helper) {
  const unsigned index = architecture_.argumentRegisters[0];
  const Value value = get(index);
  // Paths that left one loop in different rounds would each run the next loop alone.
  if (value.known() && (!forked_ || atRestoredInstruction_))
    return;
  recover(value);
  // A call with such an argument is a finding already, but a tail call is a mere jump.
  if (dependsOnKey(value))
    report(Finding::Kind::Unproved, current_->address, secrets.labelFor(policy_.key),
           "declassifies a value that was not revealed, and depends on");
  seen.declassified |= secrets.behind(value.labels);
  if (secrets.behind(value.labels) != 0)
    seen.declassifiers.insert(helper.name);
  set(index, {value.bits, value.unknown});
  if (std::popcount(value.unknown) <= enumeratedBits) {
    forked_ = true;
    throw Stop{Stop::Kind::Declassified};
  }
}

void FlowDomain::recover(Value value) const {
  if (value.origin != 0 && secrets.behind(value.labels) == 0)
    throw Stop{Stop::Kind::NeedsValue, value.origin};
}

/// A public condition forks the path, and the explorer follows both ways. A secret one is a finding
/// first, so the sampling after it only looks for further findings, and no clean verdict rests on
/// it. A waived one is no such finding, so it forks as a public one does: the waiver accepts that
/// the condition shows.
bool FlowDomain::decideUnknown(Value condition, machine::Choice choice) {
  assert(condition.unknown == 1 && condition.bits == 0);
  const Finding::Kind kind =
      choice == machine::Choice::Branch ? Finding::Kind::Branch : Finding::Kind::Skip;
  if (secrets.behind(condition.labels) == 0) {
    if (outcome_)
      return *outcome_;
    recover(condition);
    throw Stop{Stop::Kind::PublicFork};
  }
  const bool waived = report(kind, current_->address, condition.labels,
                             kind == Finding::Kind::Branch ? "branches on"
                             : current_->inBlock ? "is skipped or not, in an IT block, depending on"
                                                 : "skips an instruction depending on");
  if (outcome_)
    return *outcome_;
  if (waived || policy_.followsEveryBranch)
    throw Stop{Stop::Kind::PublicFork};
  const auto [last, isNew] = sampled_.try_emplace(current_->address);
  if (isNew)
    throw Stop{Stop::Kind::SecretFork};
  if (!std::exchange(sampling_, true))
    noteGap("is reached again, and from here the audit only samples the ways that secret "
            "branches may go");
  // Taking turns ends a loop on a secret.
  return last->second = !last->second;
}

std::uint32_t FlowDomain::knownAddress(Value value, Finding::Kind kind, const std::string &use) {
  if (value.known())
    return value.bits;
  recover(value);
  if (secrets.behind(value.labels) != 0)
    report(kind, current_->address, value.labels, use + " an address that depends on");
  giveUp(use + " an address that is not known");
}

std::uint32_t FlowDomain::codeAddress(Value codePointer) {
  const std::uint32_t pointer =
      knownAddress(inspect(codePointer), Finding::Kind::Branch, "goes to");
  if ((pointer & architecture_.codeTag) != architecture_.codeTag)
    giveUp("leaves the Thumb instruction set");
  return (pointer & ~architecture_.codeTag) << architecture_.codeShift;
}

void FlowDomain::setStackPointer(Value value, bool settled) {
  value = inspect(value);
  if (!value.known())
    knownAddress(value, Finding::Kind::Address, "moves the stack to");
  set(architecture_.stackPointer, value);
  if (settled)
    seen.lowestStackPointer = std::min(seen.lowestStackPointer, value.bits);
}

void FlowDomain::returnTo(std::uint32_t address) {
  next_ = address;
  weakUpdate_ = {};
  for (std::size_t depth = callers_.size(); depth-- > 0;)
    if (callers_[depth].returnAddress == address) {
      labelResultOf(callers_[depth]);
      return callers_.resize(depth);
    }
}

void FlowDomain::jumpThrough(Value codePointer) {
  leaveFunction();
  if (const auto address = state_.returnThrough(codePointer))
    return returnTo(*address);
  const std::uint32_t address = codeAddress(codePointer);
  if (callers_.empty() || callers_.back().returnAddress != address)
    noteTailCall(address);
  returnTo(address);
  state_.abandonIrregularRecordings();
}

void FlowDomain::call(std::uint32_t address) {
  leaveFunction();
  const std::uint32_t returnAddress = current_->end();
  const std::uint32_t stackPointer = copyOf(architecture_.stackPointer).bits;
  set(architecture_.link, constant(architecture_.codePointer(returnAddress)));
  weakUpdate_ = {};
  // Compilers also use call instructions to reserve stack and to jump far.
  if (address != returnAddress && image_.startsFunction(address)) {
    const CallSite site{current_->address, returnAddress,        stackPointer,
                        address,           beginWorker(address), beginSchedule(address)};
    if (state_.replay(address))
      return labelResultOf(site);
    state_.beginRecording(address, returnAddress);
    // Helpers for switch tables return elsewhere, and leave their entry behind.
    while (!callers_.empty() && callers_.back().stackPointer <= stackPointer)
      callers_.pop_back();
    callers_.push_back(site);
  }
  next_ = address;
  semantics_.enter(*this);
}

void FlowDomain::timedBy(Value operand) {
  if (secrets.behind(operand.labels) != 0)
    report(Finding::Kind::VariableTime, current_->address, operand.labels,
           "takes a time that depends on");
}

} // namespace atomc::audit
