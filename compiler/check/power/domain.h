#pragma once

#include "check/audit.h"
#include "check/flow/state.h"
#include "check/power/form.h"
#include "check/power/word.h"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace atomc::audit::power {

/// The domain of the power audit, which forms a product with the flow domain.
///
/// The flow domain runs each instruction, and tells of each write before it makes it. If a value
/// with a Form is written, or one that depends on the key is replaced, `settle` runs the same rule
/// again on Boolean functions. It judges the weight and the distance of the writes, and gives their
/// results a Form.
///
/// Every other write, and what it replaces, is free of the key but for products with a hidden code,
/// and for a carry that has passed a byte of data. So on a path with no finding, each weight and
/// each distance is the same for all keys whose bytes have the same weights, given the data, except
/// in the sums that data hides. Variables are taken to be independent, which covers any relation
/// that they have.
class PowerDomain : public machine::RuleDefaults<PowerDomain> {
public:
  using Word = power::Word;
  /// Makes a finding at the current instruction.
  using Reporter = std::function<void(Finding::Kind, const std::string &message)>;

  PowerDomain(State &state, const machine::Architecture &architecture, Reporter report);

  // What the flow domain tells it.

  void beginInstruction() {
    written_ = 0;
    touched_ = ruleIsDone_ = false;
    replaced_.clear();
  }
  void noteSet(unsigned index, Value value) {
    const std::uint64_t bit = std::uint64_t{1} << index;
    const Value &old = state_.registers[index];
    if (!(written_ & bit))
      before_[index] = old;
    written_ |= bit;
    touched_ |= formOf(value) != Form::None || (dependsOnKey(old) && (visible_ & bit));
  }
  void noteStore(std::uint32_t cell, Value value) {
    if (formOf(value) == Form::None && !dependsOnKey(state_.memory[cell].value()))
      return;
    touched_ = true;
    // A remembered call must now depend on what it replaces.
    replaced_.push_back({cell, state_.resolve(state_.read(cell))});
  }
  /// Judges the writes so far, which are all those of the instruction's rule.
  void settle(const machine::Instruction &instruction) {
    if (touched_)
      judgeInstruction(instruction);
  }
  /// The same, before a call or a return. The writes that follow are not those of a rule.
  void leaveFunction(const machine::Instruction &instruction);
  /// Keeps only what the Forms say.
  void forget();
  /// Takes the code in this cell to be public from here on.
  void reveal(std::uint32_t cell);

  /// See Request::scalarPrefix.
  void expectKeyArithmetic() { functions_.refuting = only(Source::Code); }

  // What the verdict rests on.

  bool showedKeyWeights = false;
  bool blindedKey = false;
  bool hidCodes = false;
  bool revealed = false;

  // What rules use; see machine/domain.h. Control is the flow domain's.

  Word get(unsigned index) { return assigned_ >> index & 1 ? new_[index] : oldWord(index); }
  void set(unsigned index, const Word &value) {
    assigned_ |= std::uint64_t{1} << index;
    new_[index] = value;
  }
  void setStackPointer(const Word &value, bool /*settled*/ = true) {
    set(architecture_.stackPointer, value);
  }
  Word load(const Word &address, unsigned bytes, machine::ByteOrder order = {});
  /// Constants are public, and the flow domain knows their bits.
  Word loadProgram(const Word & /*address*/, unsigned bytes) {
    return Word::any(functions_, only(Source::Public), 8 * bytes);
  }
  void store(const Word &address, unsigned bytes, const Word &value, machine::ByteOrder order = {});
  bool decide(const Word & /*condition*/, machine::Choice /*choice*/) { return false; }
  void jump(std::uint32_t /*address*/) {}
  void jumpThrough(const Word & /*codePointer*/) {}
  void call(std::uint32_t /*address*/) {}
  void callThrough(const Word & /*codePointer*/) {}
  void skipNext() {}
  void timedBy(const Word & /*operand*/) {}
  void giveUp(const std::string & /*reason*/) { doubt("cannot be followed, and works on"); }
  const machine::Architecture &architecture() const { return architecture_; }

private:
  /// The bits that one sample of a trace shows, and those in which they differ from the old ones.
  struct Sample {
    std::vector<Node> written;
    std::vector<Node> changed;
  };

  Word wordOf(Value value);
  const Word &oldWord(unsigned index);
  Form formOfByte(const Word &byte);
  Word simplified(Word word);
  std::optional<std::uint32_t> cellAt(const Word &address, unsigned bytes);

  /// `inPlace` says that the old word was an operand of the instruction.
  void addTo(Sample &sample, Word old, Word word, bool inPlace);
  bool judge(const Sample &sample);
  void judgeInstruction(const machine::Instruction &instruction);
  void judgeRegisters();
  void doubt(const std::string &message) { report_(Finding::Kind::Unproved, message); }

  State &state_;
  const machine::Architecture &architecture_;
  const machine::Semantics<PowerDomain> &semantics_;
  Reporter report_;
  Functions functions_;
  llvm::DenseMap<std::uint32_t, machine::Rule<PowerDomain>> rules_;
  /// A bit for each register that is no flag.
  std::uint64_t visible_ = 0;
  /// The functions of some Tangled registers, and a bit for each of those.
  std::array<Word, maxRegisters> exact_;
  std::uint64_t followed_ = 0;

  // What the flow domain has replaced in this instruction.
  Registers before_;
  std::uint64_t written_ = 0;
  std::vector<CellAt> replaced_;
  bool touched_ = false;
  bool ruleIsDone_ = false;

  // The registers in the second run of the rule.
  std::array<Word, maxRegisters> old_;
  std::array<Word, maxRegisters> new_;
  std::uint64_t fetched_ = 0;
  std::uint64_t assigned_ = 0;
  bool accessesMemory_ = false;
};

} // namespace atomc::audit::power
