#include "targets/isa/thumb/kernels/straight_line.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

namespace atomc::target::cortex_m {

bool isImmediate(std::uint32_t word) {
  const std::uint32_t low = word & 0xff, second = word & 0xff00;
  return word == low * 0x01010101 || word == low * 0x10001 || word == second * 0x10001 ||
         word >> std::countr_zero(word) <= 0xff;
}

StraightLine::Value StraightLine::fresh(Origin origin) {
  origins_.push_back(origin);
  return {static_cast<unsigned>(origins_.size() - 1)};
}

StraightLine::Value StraightLine::argument(Reg reg) {
  return fresh({.argument = reg});
}

StraightLine::Value StraightLine::constant(std::uint32_t word) {
  if (!constants_.contains(word))
    constants_[word] = fresh({.constant = word});
  return constants_[word];
}

StraightLine::Values StraightLine::load(Value pointer, unsigned first, unsigned count) {
  Values words(count);
  std::ranges::generate(words, [&] { return fresh({}); });
  if (first == 0 && count > 2) {
    code_.push_back({"ldm", words, {pointer}});
    return words;
  }
  for (unsigned i = 0; i < count; i += 2) {
    const bool pair = i + 1 < count;
    code_.push_back({.mnemonic = pair ? "ldrd" : "ldr",
                     .results = {words.begin() + i, words.begin() + i + 1 + pair},
                     .operands = {pointer},
                     .offset = 4 * (first + i)});
  }
  return words;
}

void StraightLine::store(Value pointer, unsigned first, const Values &words) {
  code_.push_back(
      {.mnemonic = words.size() == 2 ? "strd" : "str", .operands = words, .offset = 4 * first});
  code_.back().operands.push_back(pointer);
}

StraightLine::Value StraightLine::compute(const std::string &mnemonic, const Values &operands,
                                          const std::vector<std::uint32_t> &immediates) {
  code_.push_back({mnemonic, {fresh({})}, operands, {}, immediates});
  return code_.back().results[0];
}

std::pair<StraightLine::Value, StraightLine::Value> StraightLine::multiplyAdd(Value x, Value y,
                                                                              Values addends) {
  if (addends.size() == 1)
    addends.push_back(constant(0));
  const Value low = fresh({}), high = fresh({});
  code_.push_back({addends.empty() ? "umull" : "umaal", {low, high}, {x, y}, addends});
  return {low, high};
}

/// When no register is free, the value whose next use is furthest away leaves, as in Belady's rule.
class StraightLine::Allocator {
public:
  explicit Allocator(const StraightLine &program) : states(program.origins_.size()) {
    for (unsigned time = 0; time < program.code_.size(); ++time)
      for (const Values *values : {&program.code_[time].operands, &program.code_[time].overwritten})
        for (const Value value : *values)
          states[value.number].uses.push_back(time);
    for (unsigned number = 0; number < states.size(); ++number) {
      const Origin &origin = program.origins_[number];
      states[number].constant = origin.constant;
      if (origin.argument)
        assign({number}, *origin.argument);
    }
    for (const Instruction &instruction : program.code_)
      allocate(instruction);
  }

  struct Line {
    std::string mnemonic;
    std::vector<Operand> operands;
  };
  std::vector<Line> lines;
  unsigned slotCount = 0;

private:
  struct State {
    /// The times of those that are still to come.
    std::deque<unsigned> uses;
    std::optional<Reg> reg;
    std::optional<unsigned> slot;
    std::optional<std::uint32_t> constant;
  };

  void allocate(const Instruction &instruction) {
    pinned.clear();
    for (const Values *values : {&instruction.operands, &instruction.overwritten})
      for (const Value value : *values)
        if (const std::optional<Reg> reg = states[value.number].reg)
          pinned.insert(*reg);
    Regs operands, results;
    for (const Value value : instruction.operands) {
      if (!states[value.number].reg)
        assign(value, fetch(value));
      operands.push_back(states[value.number].reg.value());
    }
    for (const Value value : instruction.overwritten) {
      const State &state = states[value.number];
      results.push_back(state.reg && state.uses.size() == 1 ? *state.reg : fetch(value));
    }
    for (const Values *values : {&instruction.operands, &instruction.overwritten})
      for (const Value value : *values)
        retireUse(value);

    // A result may take an operand's register.
    pinned = {results.begin(), results.end()};
    while (results.size() < instruction.results.size())
      results.push_back(vacate());
    if (instruction.mnemonic == "ldm")
      std::ranges::sort(results);
    for (unsigned i = 0; i < results.size(); ++i)
      assign(instruction.results[i], results[i]);
    lines.push_back({instruction.mnemonic, spell(instruction, results, operands)});
  }

  static std::vector<Operand> spell(const Instruction &instruction, const Regs &results,
                                    const Regs &operands) {
    if (instruction.mnemonic == "ldm")
      return {operands[0], results};
    std::vector<Operand> text(results.begin(), results.end());
    text.insert(text.end(), operands.begin(), operands.end());
    if (instruction.offset)
      text.back() = at(operands.back(), *instruction.offset);
    text.insert(text.end(), instruction.immediates.begin(), instruction.immediates.end());
    return text;
  }

  void assign(Value value, Reg reg) {
    if (states[value.number].uses.empty())
      return;
    states[value.number].reg = reg;
    holders[reg] = value;
  }

  void retireUse(Value value) {
    State &state = states[value.number];
    state.uses.pop_front();
    if (!state.uses.empty())
      return;
    if (state.reg)
      holders.erase(*state.reg);
    if (state.slot)
      freeSlots.push_back(*state.slot);
  }

  /// A register that nothing needs, which is then pinned.
  Reg vacate() {
    std::optional<Reg> best;
    const auto nextUse = [&](Reg reg) {
      return holders.contains(reg) ? states[holders[reg].number].uses.front() : ~0U;
    };
    for (const Reg reg : {r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr})
      if (!pinned.contains(reg) && (!best || nextUse(reg) > nextUse(*best)))
        best = reg;
    const Reg reg = best.value();
    if (const auto holder = holders.extract(reg)) {
      State &state = states[holder.mapped().number];
      state.reg.reset();
      if (!state.slot && !state.constant) {
        if (freeSlots.empty())
          freeSlots.push_back(slotCount++);
        state.slot = freeSlots.back();
        freeSlots.pop_back();
        lines.push_back({"str", {reg, at(sp, 4 * *state.slot)}});
      }
    }
    pinned.insert(reg);
    return reg;
  }

  /// Puts a copy of the value in a new register.
  Reg fetch(Value value) {
    const Reg reg = vacate();
    const State &state = states[value.number];
    if (state.reg) {
      lines.push_back({"mov", {reg, *state.reg}});
    } else if (state.slot) {
      lines.push_back({"ldr", {reg, at(sp, 4 * *state.slot)}});
    } else if (const std::uint32_t word = state.constant.value(); isImmediate(word)) {
      lines.push_back({"mov", {reg, word}});
    } else if (isImmediate(~word)) {
      lines.push_back({"mvn", {reg, ~word}});
    } else {
      lines.push_back({"movw", {reg, word & 0xffff}});
      if (word >> 16 != 0)
        lines.push_back({"movt", {reg, word >> 16}});
    }
    return reg;
  }

  std::vector<State> states;
  std::map<Reg, Value> holders;
  std::set<Reg> pinned;
  std::vector<unsigned> freeSlots;
};

void StraightLine::write(Assembler &out) const {
  const Allocator allocator(*this);
  out.reserve(4 * allocator.slotCount, r4, "for what the registers cannot hold");
  for (const auto &[mnemonic, operands] : allocator.lines)
    out.op(mnemonic, operands);
}

} // namespace atomc::target::cortex_m
