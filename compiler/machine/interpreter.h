#pragma once

#include "machine/decoder.h"
#include "machine/domain.h"

#include <cassert>
#include <unordered_map>

namespace atomc::machine {

/// Fetches instructions and runs their rules in the ValueDomain that derives from it.
///
/// Nothing is passed over in silence: the domain gives up at bytes that have no rule, and at a jump
/// into an IT block, where the conditions that the decoder gave would not apply.
template <typename Domain> class Interpreter : public RuleDefaults<Domain> {
public:
  /// Runs one instruction.
  void step() {
    const Site &site = *(current_ = &fetch());
    self().beginInstruction(site);
    if (!site.rule)
      return self().giveUp(site.size != 0 ? "has no rule in the instruction table"
                                          : "is no instruction of this processor");
    next_ = site.end();
    assert(site.condition == Instruction::always || semantics_.conditionHolds);
    if (site.condition == Instruction::always ||
        self().decide(semantics_.conditionHolds(self(), site.condition),
                      site.inBlock ? Choice::Skip : Choice::Branch))
      site.rule(self(), site);
    self().endInstruction(site);
  }

  std::uint32_t pc() const { return next_; }
  const Architecture &architecture() const { return architecture_; }

  // A domain may hide these with its own.

  void jump(std::uint32_t address) {
    if (address == current_->address)
      self().giveUp("loops forever");
    next_ = address;
  }
  void skipNext() {
    const Instruction &skipped = at(current_->end());
    if (skipped.size == 0)
      self().giveUp("skips what is no instruction");
    next_ = skipped.end();
  }
  void beginInstruction(Insn /*instruction*/) {}
  void endInstruction(Insn /*instruction*/) {}

protected:
  struct Site : Instruction {
    /// Null if it cannot be run.
    Rule<Domain> rule = nullptr;
    /// The one at `end()`, once control has passed from this one to it.
    Site *following = nullptr;
  };

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a friend could reach all its state.
  Interpreter(const Architecture &architecture, const Semantics<Domain> &semantics, CodeReader code,
              Unpredictable unpredictable = Unpredictable::Refuse)
      : architecture_(architecture), semantics_(semantics),
        decoder_(architecture, std::move(code), unpredictable) {}

  Site &at(std::uint32_t address) {
    const auto [entry, isNew] = sites_.try_emplace(address);
    if (isNew) {
      const Instruction &decoded = decoder_.at(address);
      const auto rule = semantics_.rules.find(decoded.opcode);
      entry->second = {decoded,
                       decoded.regular && rule != semantics_.rules.end() ? rule->second : nullptr};
    }
    return entry->second;
  }
  /// Goes on at this address. Only a path that `resumes` there may be inside an IT block.
  void startAt(std::uint32_t address, bool resumes) {
    current_ = &at(address);
    next_ = address;
    resumed_ = resumes;
  }

  const Architecture &architecture_;
  const Semantics<Domain> &semantics_;
  Decoder decoder_;
  Site *current_ = nullptr;
  std::uint32_t next_ = 0;

private:
  Domain &self() { return static_cast<Domain &>(*this); }

  Site &fetch() {
    const bool follows = next_ == current_->end();
    if (follows && current_->following)
      return *current_->following;
    Site &site = at(next_);
    if (site.inBlock && !resumed_ &&
        !(follows && (current_->inBlock || architecture_.blockLength(*current_) != 0)))
      self().giveUp("jumps into an IT block");
    if (follows)
      current_->following = &site;
    resumed_ = false;
    return site;
  }

  std::unordered_map<std::uint32_t, Site> sites_;
  bool resumed_ = false;
};

} // namespace atomc::machine
