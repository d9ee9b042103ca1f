#include "check/power/domain.h"

#include "targets/isa/semantics.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <utility>

namespace atomc::audit::power {
namespace {

/// Each domain is sound by itself, so a bit that one of them knows is known to both.
void shareKnownBits(Word &word, Value &value) {
  for (unsigned index = 0; index < Word::width; ++index) {
    if (!(value.unknown >> index & 1)) {
      word.bits[index] = value.bits >> index & 1;
    } else if (word.bits[index] <= 1) {
      value.bits |= word.bits[index] << index;
      value.unknown &= ~(1U << index);
    }
  }
  if (value.known()) {
    value = constant(value.bits);
    word.hidden = false;
  }
}

Form formOfRegister(const Word &word) {
  if (word.dependsOnKey())
    return word.hidden ? Form::Hidden : Form::Tangled;
  return word.sources() & only(Source::Revealed) ? Form::Revealed : Form::None;
}

bool isAddress(const Word &word) {
  const std::optional<Bits> value = constantOf(word);
  return value && isRamAddress(Value::constant(*value));
}

unsigned positionOf(unsigned offset, unsigned bytes, machine::ByteOrder order) {
  return 8 * (order == machine::ByteOrder::Little ? offset : bytes - 1 - offset);
}

} // namespace

PowerDomain::PowerDomain(State &state, const machine::Architecture &architecture, Reporter report)
    : state_(state), architecture_(architecture),
      semantics_(machine::semanticsOf<PowerDomain>(architecture)), report_(std::move(report)) {
  for (const auto &[index, info] : llvm::enumerate(architecture.registers))
    visible_ |= std::uint64_t{info.width >= 8} << index;
  state_.guardsKey = true;
}

/// New variables, which cover all that the value's Form allows.
Word PowerDomain::wordOf(Value value) {
  const Form form = formOf(value);
  Word word = Word::constant(value.bits);
  word.functions = &functions_;
  word.hidden = form == Form::Hidden;
  if (form == Form::Key || form == Form::Sum) {
    llvm::copy(functions_.wholeByte(form == Form::Key ? Source::Key : Source::Sum),
               word.bits.begin());
    return word;
  }
  const bool paired = form == Form::Codes || form == Form::Paired;
  const Source source = form == Form::Revealed          ? Source::Revealed
                        : form != Form::None && !paired ? Source::Lost
                        : value.labels != 0             ? Source::Data
                                                        : Source::Public;
  for (std::uint32_t rest = value.unknown; rest != 0; rest &= rest - 1) {
    const unsigned index = std::countr_zero(rest);
    // A pair of one weight that has a known bit is free of the key.
    if (!paired || index % 2 != 0 || !(rest >> index & 2)) {
      word.bits[index] = functions_.variable(source);
      continue;
    }
    rest &= rest - 1;
    // Of a pair that may be 00 or 11, `differ` tells whether it is not.
    const bool code = form == Form::Codes;
    const Node differ = code ? 1 : functions_.variable(Source::Public);
    const Node same = code ? 0 : functions_.variable(Source::Public);
    const Node truth = functions_.variable(code ? Source::Code : Source::Lost);
    const auto gate = [&](Functions::Gate kind, Node a, Node b) {
      return Functions::apply(&functions_, kind, a, b);
    };
    word.bits[index + 1] =
        gate(Functions::Gate::Xor, same, gate(Functions::Gate::And, differ, truth));
    word.bits[index] = gate(Functions::Gate::Xor, word.bits[index + 1], differ);
  }
  return word;
}

const Word &PowerDomain::oldWord(unsigned index) {
  const std::uint64_t bit = std::uint64_t{1} << index;
  if (!(std::exchange(fetched_, fetched_ | bit) & bit)) {
    const Value value = state_.resolve(written_ & bit ? before_[index] : state_.registers[index]);
    old_[index] =
        formOf(value) == Form::Tangled && (followed_ & bit) ? exact_[index] : wordOf(value);
  }
  return old_[index];
}

Form PowerDomain::formOfByte(const Word &byte) {
  if (const Form form = formOfRegister(byte); form != Form::Tangled)
    return form;
  bool codes = true;
  bool paired = true;
  for (unsigned index = 0; index < 8; index += 2) {
    const Node low = byte.bits[index];
    const Node high = byte.bits[index + 1];
    codes &= (low | high) <= 1 || high == functions_.negate(low);
    paired &= functions_.isEvenPair(low, high);
  }
  // In arithmetic on the key, a carry that ends in the bits 01 only looks like a code.
  if (!(functions_.refuting & only(Source::Key)))
    codes &= (byte.sources() & (only(Source::Sum) | only(Source::Lost))) == 0;
  if (paired)
    return codes ? Form::Codes : Form::Paired;
  const std::optional<Source> source = functions_.sourceOfByte(byte.bits);
  return !source ? Form::Tangled : source == Source::Key ? Form::Key : Form::Sum;
}

/// The output of a gate gets a variable of its own, so that the functions of a circuit stay small.
Word PowerDomain::simplified(Word word) {
  const Node first = *llvm::find_if(word.bits, [](Node bit) { return bit > 1; });
  if (functions_.supportOf(first).size() == 1)
    return word;
  const Node opposite = functions_.negate(first);
  if (llvm::any_of(word.bits, [&](Node bit) { return bit > 1 && bit != first && bit != opposite; }))
    return word;
  const Node truth = functions_.variable(
      word.sources() & (only(Source::Sum) | only(Source::Lost)) ? Source::Lost : Source::Code);
  for (Node &bit : word.bits)
    bit = bit == first ? truth : bit == opposite ? functions_.negate(truth) : bit;
  return word;
}

std::optional<std::uint32_t> PowerDomain::cellAt(const Word &address, unsigned bytes) {
  accessesMemory_ = true;
  const std::optional<Bits> place = constantOf(address);
  const Region *region = place ? state_.memory.find(*place, bytes) : nullptr;
  if (!region)
    return std::nullopt;
  return region->first + (*place - region->address);
}

/// No instruction both loads and stores, so the cells are as the flow domain has read them.
Word PowerDomain::load(const Word &address, unsigned bytes, machine::ByteOrder order) {
  const std::optional<std::uint32_t> first = cellAt(address, bytes);
  if (!first)
    return Word::any(functions_, constantOf(address) ? only(Source::Public) : ofKey, 8 * bytes);
  Word word;
  // Beside any other byte that is not known, such as one of s, a sum no longer hides its code.
  bool hidden = true;
  for (unsigned offset = 0; offset < bytes; ++offset) {
    const Value byte = state_.resolve(state_.read(*first + offset)).value();
    hidden &= byte.known() || formOf(byte) == Form::Hidden;
    word = word | wordOf(byte) << positionOf(offset, bytes, order);
  }
  word.hidden = hidden && word.dependsOnKey();
  return word;
}

void PowerDomain::store(const Word &address, unsigned bytes, const Word &value,
                        machine::ByteOrder order) {
  const std::optional<std::uint32_t> first = cellAt(address, bytes);
  Sample sample;
  llvm::SmallVector<std::pair<std::uint32_t, Value>, 4> results;
  for (unsigned offset = 0; first && offset < bytes; ++offset) {
    const auto old = std::ranges::find(replaced_, *first + offset, &CellAt::index);
    if (old == replaced_.end())
      continue;
    Word byte = field(value, positionOf(offset, bytes, order), 8);
    byte.hidden = value.hidden;
    Value stored = state_.resolve(state_.memory[old->index]).value();
    const bool hadForm = formOf(stored) != Form::None;
    shareKnownBits(byte, stored);
    if (isAddress(value))
      doubt("writes an address, which may be another in your program, over what depends on");
    addTo(sample, wordOf(old->cell.value()), byte, /*inPlace=*/false);
    if (hadForm)
      results.emplace_back(old->index, withForm(stored, formOfByte(byte)));
    replaced_.erase(old);
  }
  const bool even = judge(sample);
  for (const auto &[index, stored] : results)
    state_.write(index, cellOf(even ? stored : withForm(stored, Form::None)));
}

void PowerDomain::addTo(Sample &sample, Word old, Word word, bool inPlace) {
  hidCodes |= word.hidden;
  // A sum with s keeps its code hidden beside s itself, and beside a public word. Any other may be
  // s + 1, or another sum with s, and then a distance of zero tells the code.
  const auto isSecret = [](const Word &each) {
    return (each.sources() & ~only(Source::Public)) != 0;
  };
  const bool replacesAddend = inPlace && !old.dependsOnKey() && old.bits[0] == word.addend;
  if ((old.hidden && isSecret(word)) || (word.hidden && isSecret(old) && !replacesAddend))
    doubt("has a hidden code in one place with another secret, so its distance may depend on");
  if (isAddress(old) || isAddress(word))
    doubt("has an address, which may be another in your program, in one place with what depends "
          "on");
  blindedKey |= (word.sources() & only(Source::Sum)) != 0;
  if (word.replacesKey && inPlace && old.hasWholeBytes(ofKey))
    old = {};
  for (Word *each : {&old, &word})
    if (each->hidden)
      *each = Word::any(functions_, only(Source::Data), Word::width);
  llvm::append_range(sample.written, word.bits);
  llvm::append_range(sample.changed, changedBits(old, word).bits);
}

/// Tells whether the weight is right. A value whose weight is a finding is followed no further,
/// since all that is computed from it would be a finding too.
bool PowerDomain::judge(const Sample &sample) {
  const Balance weight = functions_.balanceOf(sample.written);
  const Balance distance = functions_.balanceOf(sample.changed);
  showedKeyWeights |= weight == Balance::KeyWeights || distance == Balance::KeyWeights;
  if (weight == Balance::Uneven)
    report_(Finding::Kind::Weight, "writes a value whose weight depends on");
  else if (distance == Balance::Uneven)
    report_(Finding::Kind::Distance, "changes a number of bits that depends on");
  else if (weight == Balance::Unproved)
    doubt("writes a value whose weight may depend on");
  else if (distance == Balance::Unproved)
    doubt("changes a number of bits that may depend on");
  return weight <= Balance::KeyWeights;
}

/// The results of one operation, such as the halves of a product, appear together. Those of a
/// transfer appear one by one.
void PowerDomain::judgeRegisters() {
  Sample sample;
  const std::uint64_t operands = fetched_;
  std::uint64_t sampled = 0;
  const auto endSample = [&] {
    if (!judge(std::exchange(sample, {})))
      for (; sampled != 0; sampled &= sampled - 1)
        state_.registers[std::countr_zero(sampled)].origin = 0;
    sampled = 0;
  };
  for (std::uint64_t rest = written_; rest != 0; rest &= rest - 1) {
    const unsigned index = std::countr_zero(rest);
    const std::uint64_t bit = std::uint64_t{1} << index;
    Value &value = state_.registers[index];
    const bool hasForm = formOf(value) != Form::None;
    if (!hasForm && !((visible_ & bit) && dependsOnKey(before_[index])))
      continue;
    // If the rule has gone another way here, only the flow domain's value is known.
    Word word = assigned_ & bit && !(value.labels & label::standIn)
                    ? new_[index]
                    : wordOf(hasForm ? withForm(value, Form::Tangled) : state_.resolve(value));
    if (!(value.labels & label::standIn))
      shareKnownBits(word, value);
    if ((visible_ & bit) && (word.dependsOnKey() || dependsOnKey(before_[index]))) {
      addTo(sample, oldWord(index), word, (operands & bit) != 0);
      sampled |= hasForm ? bit : 0;
    }
    if (hasForm)
      value = withForm(value, formOfRegister(word));
    if (formOf(value) == Form::Tangled) {
      exact_[index] = visible_ & bit ? simplified(word) : word;
      exact_[index].replacesKey = false;
      followed_ |= bit;
    }
    if (accessesMemory_)
      endSample();
  }
  endSample();
}

void PowerDomain::judgeInstruction(const machine::Instruction &instruction) {
  if (functions_.crowded())
    forget();
  fetched_ = assigned_ = 0;
  accessesMemory_ = false;
  if (ruleIsDone_) {
    followed_ &= ~written_;
    doubt("passes control to code that writes over what depends on");
  } else {
    auto &rule = rules_[instruction.address];
    if (!rule)
      rule = semantics_.rules.find(instruction.opcode)->second;
    rule(*this, instruction);
    judgeRegisters();
    if (!replaced_.empty())
      doubt("makes a store that cannot be followed, where memory depends on");
  }
  beginInstruction();
}

/// A remembered call does not depend on the registers that it only saves or replaces, and another
/// compiler would put other values there. So none of them may depend on the key.
void PowerDomain::leaveFunction(const machine::Instruction &instruction) {
  settle(instruction);
  beginInstruction();
  ruleIsDone_ = true;
  for (std::uint64_t rest = visible_; rest != 0; rest &= rest - 1)
    if (const unsigned index = std::countr_zero(rest); dependsOnKey(state_.registers[index]))
      // Its function is kept, which may show a leak in what replaces it.
      return doubt("leaves the function while " + architecture_.registers[index].name +
                   " depends on");
  forget();
}

void PowerDomain::forget() {
  followed_ = 0;
  functions_.restart();
}

void PowerDomain::reveal(std::uint32_t cell) {
  const Value code = state_.resolve(state_.read(cell)).value();
  // A byte of packed codes, or of the key, is more than one condition.
  if ((formOf(code) != Form::Codes && formOf(code) != Form::Paired) || code.maximum() > 3)
    return;
  revealed = true;
  state_.write(cell, cellOf(withForm(code, Form::Revealed)));
}

} // namespace atomc::audit::power
