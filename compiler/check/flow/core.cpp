#include "check/flow/core.h"

#include <utility>

// The flow of control. Loads and stores are in core_memory.cpp.

namespace atomc::audit {
namespace {

/// A declassified value with no more unknown bits than this is followed value by value.
constexpr int enumeratedBits = 3;

} // namespace

Core::Core(const Image &image, Policy policy)
    : image_(image), chip_(*image.architecture), policy_(std::move(policy)), decoder_(image),
      state_(chip_) {
  for (const auto &function : {policy_.declassifier, policy_.locator})
    if (function)
      decoder_.at(*function).watched = true;
  if (!policy_.statusFunctions.empty())
    statusLabel_ = secrets.labelFor("status, before it is returned");
}

void Core::enter(std::uint32_t function) {
  // A replayed call would not count towards this function's stack.
  state_.forgetCalls();
  writers_.assign(state_.memory.size(), 0);
  callers_.clear();
  forked_ = false;
  current_ = &decoder_.at(function);
  next_ = function;
  resumed_ = false;
  smear_ = {};
  set(chip_.link, constant(chip_.layout.exit >> chip_.codeShift | chip_.codeTag));
  if (chip_.enter)
    chip_.enter(*this);
}

Stop Core::run(std::optional<bool> outcome) {
  try {
    outcome_ = outcome;
    atRestoredInstruction_ = true;
    for (; next_ != chip_.layout.exit; outcome_.reset(), atRestoredInstruction_ = false) {
      if (state_.work >= policy_.stepLimit) {
        report(Finding::Kind::Incomplete, next_, 0,
               "is where the audit reached its limit of " + std::to_string(policy_.stepLimit) +
                   " steps");
        throw Stop{Stop::Kind::OutOfSteps};
      }
      step();
    }
  } catch (const Stop &stop) {
    state_.abandonRecordings();
    next_ = current_->address;
    return stop;
  }
  state_.abandonRecordings();
  return {Stop::Kind::Returned};
}

Instruction &Core::fetch() {
  if (next_ == current_->end() && current_->following)
    return *current_->following;
  Instruction &instruction = decoder_.at(next_);
  const bool follows = next_ == current_->end();
  if (instruction.inBlock && !resumed_ &&
      !(follows && (current_->inBlock || chip_.blockLength(*current_) != 0)))
    giveUp("jumps into an IT block");
  if (follows)
    current_->following = &instruction;
  resumed_ = false;
  return instruction;
}

void Core::step() {
  const Instruction &instruction = *(current_ = &fetch());
  ++state_.work;
  ++seen.steps;
  if (!instruction.rule)
    giveUp(instruction.size != 0 ? "has no rule in the instruction table"
                                 : "is no instruction of this processor");
  if (instruction.watched)
    watch(instruction);
  next_ = instruction.end();
  if (instruction.condition == Instruction::always ||
      decide(chip_.conditionHolds(*this, instruction.condition),
             instruction.inBlock ? Finding::Kind::Skip : Finding::Kind::Branch))
    instruction.rule(*this, instruction);
}

Snapshot Core::snapshot() {
  return {next_, state_.registers, state_.memory.snapshot(), callers_};
}

void Core::restore(const Snapshot &snapshot) {
  next_ = snapshot.pc;
  current_ = &decoder_.at(next_);
  resumed_ = true;
  state_.registers = snapshot.registers;
  state_.memory.restore(snapshot.memory);
  state_.work += snapshot.memory.size() * 4;
  callers_ = snapshot.callers;
  smear_ = {};
}

void Core::watch(const Instruction &instruction) {
  if (instruction.address == policy_.declassifier)
    declassify();
  else
    locate();
}

void Core::declassify() {
  const unsigned index = chip_.argumentRegisters[0];
  const Value value = get(index);
  // Paths that left one loop in different rounds would each run the next loop alone.
  if (value.known() && (!forked_ || atRestoredInstruction_))
    return;
  recover(value);
  seen.declassified |= secrets.behind(value.labels);
  set(index, {value.bits, value.unknown});
  if (std::popcount(value.unknown) <= enumeratedBits) {
    forked_ = true;
    throw Stop{Stop::Kind::Declassified};
  }
}

void Core::recover(Value value) const {
  if (value.origin != 0 && secrets.behind(value.labels) == 0)
    throw Stop{Stop::Kind::NeedsValue, value.origin};
}

bool Core::decideUnknown(Value condition, Finding::Kind kind) {
  if (secrets.behind(condition.labels) == 0) {
    if (outcome_)
      return *outcome_;
    recover(condition);
    throw Stop{Stop::Kind::PublicFork};
  }
  report(kind, current_->address, condition.labels,
         kind == Finding::Kind::Branch ? "branches on"
         : current_->inBlock           ? "is skipped or not, in an IT block, depending on"
                                       : "skips an instruction depending on");
  if (outcome_)
    return *outcome_;
  const auto [last, isNew] = sampled_.try_emplace(current_->address);
  if (isNew)
    throw Stop{Stop::Kind::SecretFork};
  if (!std::exchange(sampling_, true))
    noteGap("is reached again, and from here the audit only samples the ways that secret "
            "branches may go");
  // Taking turns ends a loop on a secret.
  return last->second = !last->second;
}

std::uint32_t Core::knownAddress(Value value, Finding::Kind kind, const std::string &use) {
  if (value.known())
    return value.bits;
  recover(value);
  if (secrets.behind(value.labels) != 0)
    report(kind, current_->address, value.labels, use + " an address that depends on");
  giveUp(use + " an address that is not known");
}

std::uint32_t Core::codeAddress(Value codePointer) {
  const std::uint32_t pointer =
      knownAddress(inspect(codePointer), Finding::Kind::Branch, "goes to");
  if ((pointer & chip_.codeTag) != chip_.codeTag)
    giveUp("leaves the Thumb instruction set");
  return (pointer & ~chip_.codeTag) << chip_.codeShift;
}

void Core::setStackPointer(Value value, bool settled) {
  value = inspect(value);
  if (!value.known())
    knownAddress(value, Finding::Kind::Address, "moves the stack to");
  set(chip_.stackPointer, value);
  if (settled)
    seen.lowestStackPointer = std::min(seen.lowestStackPointer, value.bits);
}

void Core::returnTo(std::uint32_t address) {
  next_ = address;
  smear_ = {};
  for (std::size_t depth = callers_.size(); depth-- > 0;)
    if (callers_[depth].returnAddress == address) {
      labelResultOf(callers_[depth].callee);
      return callers_.resize(depth);
    }
}

void Core::labelResultOf(std::uint32_t function) {
  if (std::ranges::count(policy_.statusFunctions, function) == 0)
    return;
  for (unsigned part = 0; part < chip_.pointerBytes / chip_.registerBytes; ++part) {
    const unsigned index = chip_.resultRegister(chip_.pointerBytes) + part;
    const Value value = get(index);
    if (secrets.behind(value.labels) != 0)
      set(index, {value.bits, value.unknown, statusLabel_});
  }
}

void Core::jumpThrough(Value codePointer) {
  if (const auto address = state_.returnThrough(codePointer))
    return returnTo(*address);
  returnTo(codeAddress(codePointer));
  state_.abandonIrregularRecordings();
}

void Core::call(std::uint32_t address) {
  const std::uint32_t returnAddress = current_->end();
  const std::uint32_t stackPointer = copyOf(chip_.stackPointer).bits;
  set(chip_.link, constant(returnAddress >> chip_.codeShift | chip_.codeTag));
  smear_ = {};
  // Compilers also use call instructions to reserve stack and to jump far.
  if (address != returnAddress && image_.startsFunction(address)) {
    if (state_.replay(address))
      return labelResultOf(address);
    state_.beginRecording(address, returnAddress);
    // Helpers for switch tables return elsewhere, and leave their entry behind.
    while (!callers_.empty() && callers_.back().stackPointer <= stackPointer)
      callers_.pop_back();
    callers_.push_back({current_->address, returnAddress, stackPointer, address});
  }
  next_ = address;
  if (chip_.enter)
    chip_.enter(*this);
}

void Core::skipNext() {
  const Instruction &skipped = decoder_.at(current_->end());
  if (skipped.size == 0)
    giveUp("skips what is no instruction");
  next_ = skipped.end();
}

void Core::timedBy(Value operand) {
  if (secrets.behind(operand.labels) != 0)
    report(Finding::Kind::VariableTime, current_->address, operand.labels,
           "takes a time that depends on");
}

void Core::noteGap(const std::string &reason) {
  report(Finding::Kind::Incomplete, current_->address, 0, reason);
}

void Core::giveUp(const std::string &reason) {
  noteGap(reason);
  throw Stop{Stop::Kind::Stuck};
}

void Core::report(Finding::Kind kind, std::uint32_t address, Labels labels, std::string message) {
  const auto [entry, isNew] = reported_.try_emplace({kind, address}, seen.findings.size(), 0);
  auto &[position, named] = entry->second;
  if (isNew) {
    const auto nameAt = [&](std::uint32_t at) {
      const Symbol *function = image_.functionAt(at);
      return function ? function->name : "?";
    };
    Finding &finding = seen.findings.emplace_back(Finding{.kind = kind,
                                                          .address = address,
                                                          .instruction = decoder_.at(address).text,
                                                          .function = nameAt(address),
                                                          .message = std::move(message)});
    for (auto site = callers_.rbegin(); site != callers_.rend(); ++site)
      if (nameAt(site->address) != finding.function)
        finding.callers.push_back(nameAt(site->address));
  }
  if (labels & ~named) {
    named |= labels;
    seen.findings[position].secrets = secrets.names(named);
  }
}

} // namespace atomc::audit
