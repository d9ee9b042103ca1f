// Three passes: which values wait on the stack, which loads can move up to join others, and which
// register each range gets. A store takes one cycle, and a run of loads one more than its length.
#include "targets/isa/thumb/kernels/allocation.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

namespace atomc::target::cortex_m {
namespace {

using Step = Allocation::Step;

constexpr unsigned argumentCount = 4;
/// From lr on, each must be saved.
constexpr std::array<Reg, Allocation::mostRegisters> cheapestRegisters{
    r0, r1, r2, r3, r12, lr, r4, r5, r6, r7, r8, r9, r10, r11};

bool isLoad(const Step &step) {
  return step.mnemonic == "ldr";
}

/// When no register is free, the value whose next use is furthest away leaves, as in Belady's rule.
class Spiller {
public:
  using Value = StraightLine::Value;

  Spiller(const StraightLine &program, unsigned registers)
      : program(program), registers(registers), states(program.origins().size()) {
    for (unsigned time = program.instructions().size(); time-- > 0;)
      for (const Value value : inputsOf(program.instructions()[time]))
        states[value.number].uses.push_back(time);
    for (unsigned number = 0; number < states.size(); ++number)
      if (const std::optional<Reg> argument = program.origins()[number].argument)
        define({number}, *argument);
    for (const StraightLine::Instruction &instruction : program.instructions())
      translate(instruction);
  }

  /// A value is stored as soon as it is known, which frees its register after its last use.
  std::vector<Step> takeSteps() {
    std::vector<Step> all;
    all.reserve(steps.size() + stores.size());
    auto store = stores.begin();
    for (std::size_t count = 0; count < steps.size(); ++count) {
      for (; store != stores.end() && store->first == count; ++store)
        all.push_back(store->second);
      all.push_back(std::move(steps[count]));
    }
    return all;
  }

  unsigned rangeCount = argumentCount;

private:
  struct State {
    /// The times of those that are still to come, the nearest last.
    llvm::SmallVector<unsigned, 4> uses;
    std::optional<unsigned> range;
    /// How many steps there were when it became known.
    std::size_t known = 0;
    bool isStored = false;
  };

  static llvm::SmallVector<Value, 4> inputsOf(const StraightLine::Instruction &instruction) {
    llvm::SmallVector<Value, 4> inputs(instruction.operands.begin(), instruction.operands.end());
    inputs.append(instruction.overwritten);
    return inputs;
  }

  void translate(const StraightLine::Instruction &instruction) {
    Step step{.mnemonic = instruction.mnemonic,
              .immediates = instruction.immediates,
              .offset = instruction.offset};
    for (const Value value : instruction.operands) {
      State &state = states[value.number];
      if (!state.range) {
        makeRoom(1);
        state.range = fetch(value);
        held.push_back(value.number);
      }
      step.operands.push_back(*state.range);
    }
    // Until its use is over a value is the nearest of all, and stays.
    for (const Value value : instruction.overwritten) {
      State &state = states[value.number];
      state.uses.pop_back();
      std::optional<unsigned> range = state.range;
      if (range && state.uses.empty())
        release(value.number);
      makeRoom(step.results.size() + 1);
      // If it has left, its register is there to be taken.
      step.results.push_back(range && !state.range ? *range : fetch(value));
    }
    for (const Value value : instruction.operands)
      if (State &state = states[value.number]; state.uses.pop_back(), state.uses.empty())
        release(value.number);
    makeRoom(instruction.results.size());
    while (step.results.size() < instruction.results.size())
      step.results.push_back(rangeCount++);
    steps.push_back(std::move(step));
    for (const auto [value, range] : llvm::zip(instruction.results, steps.back().results))
      define(value, range);
  }

  void define(Value value, unsigned range) {
    State &state = states[value.number];
    if (state.uses.empty())
      return;
    state.range = range;
    state.known = steps.size();
    held.push_back(value.number);
  }

  void release(unsigned number) {
    states[number].range.reset();
    std::erase(held, number);
  }

  void makeRoom(std::size_t count) {
    while (held.size() + count > registers) {
      const unsigned number =
          std::ranges::max(held, {}, [&](unsigned each) { return states[each].uses.back(); });
      State &state = states[number];
      if (!program.origins()[number].constant && !std::exchange(state.isStored, true))
        stores.emplace(
            state.known,
            Step{.mnemonic = "str", .operands = {state.range.value()}, .spilled = number});
      release(number);
    }
  }

  /// Puts a copy of the value in a new range.
  unsigned fetch(Value value) {
    const unsigned range = rangeCount++;
    const std::optional<std::uint32_t> word = program.origins()[value.number].constant;
    if (const std::optional<unsigned> from = states[value.number].range) {
      steps.push_back({"mov", {range}, {*from}});
    } else if (!word) {
      steps.push_back({.mnemonic = "ldr", .results = {range}, .spilled = value.number});
    } else if (isImmediate(*word)) {
      steps.push_back({"mov", {range}, {}, {*word}});
    } else if (isImmediate(~*word)) {
      steps.push_back({"mvn", {range}, {}, {~*word}});
    } else {
      steps.push_back({"movw", {range}, {}, {*word & 0xffff}});
      if (*word >> 16 != 0)
        steps.push_back({"movt", {range}, {}, {*word >> 16}});
    }
    return range;
  }

  const StraightLine &program;
  const unsigned registers;
  std::vector<State> states;
  std::vector<unsigned> held;
  std::vector<Step> steps;
  /// Each with the number of steps before it.
  std::multimap<std::size_t, Step> stores;
};

/// Whether a load must stay after a step.
bool dependsOn(const Step &load, const Step &step) {
  if (load.spilled)
    return step.spilled == load.spilled;
  return (step.mnemonic == "str" && !step.spilled) ||
         llvm::is_contained(step.results, load.operands[0]);
}

/// A whole run of loads as one instruction, if there is one that is as quick.
std::optional<Step> joinLoads(llvm::ArrayRef<Step> run) {
  if (run.size() < 2 || (run.size() > 2 && run[0].offset != 0U))
    return std::nullopt;
  Step joined{.mnemonic = run.size() == 2 ? "ldrd" : "ldm", .operands = run[0].operands};
  for (const Step &load : run) {
    if (!load.offset || load.operands != joined.operands ||
        load.offset != run[0].offset.value() + 4 * joined.results.size())
      return std::nullopt;
    joined.results.push_back(load.results[0]);
  }
  joined.offset = run[0].offset;
  return joined;
}

} // namespace

Allocation::Allocation(const StraightLine &program, unsigned registers) : registers_(registers) {
  Spiller spiller(program, registers);
  steps_ = spiller.takeSteps();
  rangeCount_ = spiller.rangeCount;
  groupLoads();
}

std::vector<int> Allocation::lastSteps() const {
  std::vector<int> last(rangeCount_, -1);
  for (int time = 0; time < std::ssize(steps_); ++time)
    for (const auto *ranges : {&steps_[time].operands, &steps_[time].results})
      for (const unsigned range : *ranges)
        last[range] = time;
  return last;
}

void Allocation::groupLoads() {
  const std::vector<int> last = lastSteps();
  std::vector<bool> isLive(rangeCount_);
  unsigned live = 0;
  const auto mark = [&](unsigned range, bool lives) {
    live += unsigned{lives} - unsigned{isLive[range]};
    isLive[range] = lives;
  };
  for (unsigned argument = 0; argument < argumentCount; ++argument)
    mark(argument, last[argument] >= 0);

  // The steps since the last run of loads, and the most registers that one of them needs.
  std::vector<Step> grouped, since;
  unsigned peak = registers_;
  for (int time = 0; time < std::ssize(steps_); ++time) {
    Step &step = steps_[time];
    const unsigned before = live;
    for (const unsigned range : step.operands)
      mark(range, last[range] > time);
    for (const unsigned range : step.results)
      mark(range, true);
    const unsigned needed = std::max(before, live);
    for (const unsigned range : step.results)
      mark(range, last[range] > time);
    if (!isLoad(step)) {
      peak = std::max(peak, needed);
      since.push_back(std::move(step));
      continue;
    }
    if (peak < registers_ &&
        llvm::none_of(since, [&](const Step &other) { return dependsOn(step, other); })) {
      peak += since.empty() ? 0 : 1;
    } else {
      std::ranges::move(since, std::back_inserter(grouped));
      since.clear();
      peak = 0;
    }
    grouped.push_back(std::move(step));
  }
  std::ranges::move(since, std::back_inserter(grouped));
  steps_ = std::move(grouped);
}

unsigned Allocation::cycles() const {
  unsigned total = 2 * registers_ + steps_.size();
  for (const Step *previous = nullptr; const Step &step : steps_) {
    if (isLoad(step) && (!previous || !isLoad(*previous) || dependsOn(step, *previous)))
      ++total;
    previous = &step;
  }
  return total;
}

void Allocation::write(Assembler &out, const std::string &name, std::string_view contract) const {
  const std::vector<int> last = lastSteps();
  std::vector<std::optional<Reg>> regs(rangeCount_);
  std::set<Reg> free(cheapestRegisters.begin(), cheapestRegisters.begin() + registers_), used;
  for (const Reg argument : bank(r0, argumentCount))
    if (last[argument] >= 0)
      regs[argument] = free.extract(argument).value();

  std::map<unsigned, int> lastTransfer;
  for (int time = 0; time < std::ssize(steps_); ++time)
    if (const std::optional<unsigned> value = steps_[time].spilled)
      lastTransfer[*value] = time;
  std::map<unsigned, unsigned> slots;
  std::vector<unsigned> freeSlots;
  unsigned slotCount = 0;
  const auto slotAt = [&](unsigned value, int time) {
    if (!slots.contains(value)) {
      if (freeSlots.empty())
        freeSlots.push_back(slotCount++);
      slots[value] = freeSlots.back();
      freeSlots.pop_back();
    }
    if (lastTransfer[value] == time)
      freeSlots.push_back(slots[value]);
    return at(sp, 4 * slots[value]);
  };

  std::vector<std::pair<std::string_view, std::vector<Operand>>> lines;
  for (int time = 0; time < std::ssize(steps_); ++time) {
    const auto run = llvm::ArrayRef(steps_).drop_front(time).take_while(isLoad);
    const std::optional<Step> joined =
        time > 0 && isLoad(steps_[time - 1]) ? std::nullopt : joinLoads(run);
    const Step &step = joined ? *joined : steps_[time];
    if (joined)
      time += static_cast<int>(run.size()) - 1;
    // A result may take an operand's register. The lowest go first, as `ldm` needs.
    Regs operands, results;
    for (const unsigned range : step.operands) {
      operands.push_back(regs[range].value());
      if (last[range] <= time && !llvm::is_contained(step.results, range))
        free.insert(operands.back());
    }
    for (const unsigned range : step.results) {
      if (!regs[range])
        regs[range] = free.extract(free.begin()).value();
      results.push_back(regs[range].value());
    }
    for (const auto [range, reg] : llvm::zip(step.results, results))
      if (used.insert(reg); last[range] <= time)
        free.insert(reg);

    std::vector<Operand> text(results.begin(), results.end());
    text.insert(text.end(), operands.begin(), operands.end());
    if (step.mnemonic == "ldm")
      text = {operands[0], results};
    else if (step.offset)
      text.back() = at(operands.back(), *step.offset);
    else if (step.spilled)
      text.push_back(slotAt(*step.spilled, time));
    text.insert(text.end(), step.immediates.begin(), step.immediates.end());
    lines.emplace_back(step.mnemonic, std::move(text));
  }

  out.kernel(name, contract, Regs(used.lower_bound(r4), used.lower_bound(r12)), [&] {
    out.reserve(4 * slotCount, r4, "for what the registers cannot hold");
    for (const auto &[mnemonic, operands] : lines)
      out.op(mnemonic, operands);
  });
}

} // namespace atomc::target::cortex_m
