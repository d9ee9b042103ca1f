#include "transform/block_encoding.h"

namespace atomc::transform {
namespace {

using smt::Literal;
using smt::Literals;

constexpr Literal yes = smt::Formula::yes;
constexpr Literal no = smt::Formula::no;

/// The lowest register that is not taken, which it then is.
unsigned takeFree(std::set<unsigned> &taken) {
  unsigned free = 0;
  while (!taken.insert(free).second)
    ++free;
  return free;
}

/// Adds moves that change nothing, up to the count.
void addIdleMoves(std::vector<Instruction> &moves, unsigned count) {
  std::set<unsigned> taken;
  for (const Instruction &move : moves)
    taken.insert(move.to);
  while (moves.size() < count) {
    const unsigned idle = takeFree(taken);
    moves.push_back({idle, idle, idle});
  }
}

} // namespace

void PlacementProblem::requireSame(const Literals &a, const Literals &b, Literal condition) const {
  for (std::size_t at = 0; at < a.size(); ++at)
    formula.require({-condition, -a[at], b[at]});
}

void PlacementProblem::requireApart(const Literals &a, const Literals &b, Literal condition) const {
  for (std::size_t at = 0; at < a.size(); ++at)
    formula.require({-condition, -a[at], -b[at]});
}

unsigned PlacementProblem::chosen(const Literals &choices) const {
  return std::ranges::find_if(choices, [&](Literal choice) { return formula.holds(choice); }) -
         choices.begin();
}

BlockEncoding::BlockEncoding(const PlacementProblem &problem, const Block &block,
                             const Homes &source, const Homes &target)
    : problem_(problem), formula_(problem.formula), block_(block), target_(target),
      times_(block.rounds * problem.pattern.slots.size()) {
  for (const TermId value : problem.values.below(valuesOf(block.step.outputs)))
    if (const Term term = problem.values[value]; term.op == Opcode::Cell)
      items_[value] = {source.at(term.left), Literals(times_, no), Literals(times_, yes)};
    else if (term.isOperation())
      addOperation(value);
  addLifetimes();
  addDetours();
  for (unsigned time = 0; time < times_; ++time)
    fillSlot(time);
  addMoves();
}

const Slot &BlockEncoding::slotAt(unsigned time) const {
  return problem_.pattern.slots[time % problem_.pattern.slots.size()];
}

void BlockEncoding::addOperation(TermId operation) {
  const Term term = problem_.values[operation];
  std::vector<const Item *> earlier;
  for (const TermId operand : std::set{term.left, term.right})
    if (items_.contains(operand)) {
      items_[operand].users.push_back(operation);
      if (problem_.values[operand].isOperation())
        earlier.push_back(&items_[operand]);
    }
  Item &item = items_[operation] = {formula_.oneOf(problem_.limits.working)};
  for (unsigned time = 0; time < times_; ++time) {
    const Literal before = time == 0 ? no : item.done.back();
    Literals ready;
    for (const Item *operand : earlier)
      ready.push_back(time == 0 ? no : operand->done[time - 1]);
    const bool possible =
        problem_.pattern.accepts(slotAt(time), term.op) && std::ranges::count(ready, no) == 0;
    const Literal now = item.at.emplace_back(possible ? formula_.fresh() : no);
    formula_.require({-now, -before});
    for (const Literal condition : ready)
      formula_.require({-now, condition});
    item.done.push_back(formula_.anyOf({before, now}));
  }
  formula_.require({item.done.back()});
}

void BlockEncoding::addLifetimes() {
  const std::vector<TermId> outputs = valuesOf(block_.step.outputs);
  for (auto &[value, item] : items_) {
    item.held.push_back(problem_.values[value].isOperation() ? no : yes);
    for (unsigned time = 0; time < times_; ++time) {
      Literals needs{std::ranges::count(outputs, value) > 0 ? yes : no};
      for (const TermId user : item.users)
        needs.push_back(-items_.at(user).done[time]);
      item.held.push_back(formula_.allOf({item.done[time], formula_.anyOf(needs)}));
    }
  }
  // A result may not land on anything that is held just after it is computed.
  for (const TermId operation : block_.operations)
    for (const auto &[value, other] : items_) {
      if (value == operation)
        continue;
      const Item &item = items_.at(operation);
      const Literal meet = formula_.fresh();
      for (unsigned time = 0; time < times_; ++time)
        formula_.require({-item.at[time], -other.held[time + 1], meet});
      problem_.requireApart(item.home, other.home, meet);
    }
}

void BlockEncoding::addDetours() {
  const unsigned length = problem_.pattern.slots.size();
  const bool live = problem_.limits.liveDummies;
  for (unsigned first = 0; first < times_; ++first) {
    // Detours that stay inside a round leave the rows free to be shared.
    const unsigned end = std::min(times_, live ? first + length : (first / length + 1) * length);
    for (unsigned second = first + 1; second < end; ++second) {
      const std::set<Opcode> pair{slotAt(first).op, slotAt(second).op};
      if (pair == std::set{Opcode::Add, Opcode::Subtract} ||
          pair == std::set{Opcode::Add, Opcode::Halve})
        addDetour({first, second}, pair.contains(Opcode::Subtract) && problem_.kept.empty());
      for (unsigned third = second + 1; live && third < end; ++third) {
        const std::vector triple{slotAt(first).op, slotAt(second).op, slotAt(third).op};
        if (triple == std::vector{Opcode::Add, Opcode::Halve, Opcode::Subtract} ||
            triple == std::vector{Opcode::Halve, Opcode::Subtract, Opcode::Add})
          addDetour({first, second, third}, false);
      }
    }
  }
  for (std::size_t later = 0; later < detours_.size(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      if (detours_[earlier].times.back() >= detours_[later].times.front())
        formula_.require({-detours_[earlier].taken, -detours_[later].taken});
}

void BlockEncoding::addDetour(const std::vector<unsigned> &times, bool needsHelper) {
  Detour detour{times, formula_.fresh()};
  for (const auto &[value, item] : items_) {
    Literals untouched{item.held[times.front()], item.held[times.back()]};
    const Literal stays = formula_.allOf(untouched);
    for (const TermId user : item.users)
      for (unsigned time = times.front() + 1; time < times.back(); ++time)
        untouched.push_back(-items_.at(user).at[time]);
    detour.subject.push_back(formula_.allOf(untouched));
    if (needsHelper)
      detour.helper.push_back(stays);
    for (const unsigned time : times)
      formula_.require({-detour.taken, -item.at[time]});
  }
  formula_.require({-detour.taken, formula_.anyOf(detour.subject)});
  // Whichever item is the subject, another must be able to help.
  for (std::size_t subject = 0; subject < detour.helper.size(); ++subject) {
    Literals others = detour.helper;
    others[subject] = -detour.taken;
    formula_.require(others);
  }
  detours_.push_back(std::move(detour));
}

/// A lane that is left over takes a dummy operation, whose result needs a free register.
void BlockEncoding::fillSlot(unsigned time) {
  Literals placed;
  Literals occupied;
  for (const auto &[value, item] : items_) {
    placed.push_back(item.at[time]);
    occupied.push_back(item.held[time + 1]);
  }
  for (const Detour &detour : detours_)
    if (std::ranges::count(detour.times, time) > 0)
      placed.push_back(detour.taken);
  std::erase(placed, no);
  const unsigned lanes = slotAt(time).lanes;
  formula_.requireAtMost(lanes, placed);

  Literals idle;
  for (const Literal literal : placed)
    idle.push_back(-literal);
  for (unsigned lane = 1; lane <= lanes; ++lane) {
    const Literal used = problem_.limits.liveDummies ? yes : formula_.fresh();
    if (placed.size() < lane)
      formula_.require({-used});
    else if (lane == 1)
      formula_.require({-used, formula_.anyOf(placed)});
    else
      formula_.requireAtMost(placed.size() - lane, idle, used);
    occupied.push_back(-used);
  }
  formula_.requireAtMost(problem_.limits.working, occupied);
}

void BlockEncoding::addMoves() {
  for (const auto &[cell, value] : block_.step.outputs) {
    moved_.push_back(items_.contains(value) ? formula_.fresh() : yes);
    if (items_.contains(value))
      problem_.requireSame(items_.at(value).home, target_.at(cell), -moved_.back());
  }
}

Literal BlockEncoding::isPlain() const {
  Literals untaken;
  for (const Detour &detour : detours_)
    untaken.push_back(-detour.taken);
  return formula_.allOf(untaken);
}

Literals BlockEncoding::inPlace() const {
  const std::vector<TermId> outputs = valuesOf(block_.step.outputs);
  Literals wishes;
  for (const TermId operation : block_.operations) {
    const Term term = problem_.values[operation];
    const auto operand = items_.find(term.left);
    if (operand == items_.end() || operand->second.users.size() > 1 ||
        std::ranges::count(outputs, term.left) > 0)
      continue;
    problem_.requireSame(operand->second.home, items_.at(operation).home,
                         wishes.emplace_back(formula_.fresh()));
  }
  return wishes;
}

/// The operations, with operands that say nothing of which constant they are.
std::vector<Term> BlockEncoding::shape() const {
  const auto numberOf = [&](TermId operand) -> unsigned {
    const auto result = std::ranges::find(block_.operations, operand);
    if (result != block_.operations.end())
      return result - block_.operations.begin();
    return items_.contains(operand) ? block_.operations.size() + operand : ~0U;
  };
  std::vector<Term> terms;
  for (const TermId operation : block_.operations) {
    const Term term = problem_.values[operation];
    terms.push_back({term.op, numberOf(term.left), numberOf(term.right)});
  }
  return terms;
}

Literal BlockEncoding::isLike(const BlockEncoding &other) const {
  if (times_ != other.times_ || block_.source != other.block_.source || shape() != other.shape())
    return no;
  const Literal alike = formula_.fresh();
  for (std::size_t at = 0; at < block_.operations.size(); ++at) {
    const Item &mine = items_.at(block_.operations[at]);
    const Item &theirs = other.items_.at(other.block_.operations[at]);
    problem_.requireSame(mine.at, theirs.at, alike);
    problem_.requireSame(mine.home, theirs.home, alike);
  }
  return alike;
}

unsigned BlockEncoding::registerOf(TermId value) const {
  if (items_.contains(value))
    return problem_.chosen(items_.at(value).home);
  return problem_.limits.working +
         (std::ranges::find(problem_.kept, problem_.values[value].left) - problem_.kept.begin());
}

std::vector<unsigned> BlockEncoding::registersHeld(unsigned time) const {
  std::vector<unsigned> registers;
  for (const auto &[value, item] : items_)
    if (formula_.holds(item.held[time]))
      registers.push_back(registerOf(value));
  std::ranges::sort(registers);
  return registers;
}

Instruction BlockEncoding::detourAt(const Detour &detour, unsigned time) const {
  const auto registerAt = [&](unsigned item) {
    return registerOf(std::next(items_.begin(), item)->first);
  };
  const unsigned subject = problem_.chosen(detour.subject);
  const unsigned x = registerAt(subject);
  const Opcode op = slotAt(time).op;
  if (detour.times.size() == 3)
    return {op == Opcode::Halve ? problem_.scratch() : x, x,
            op == Opcode::Subtract ? problem_.scratch() : x};
  if (slotAt(detour.times[0]).op == Opcode::Halve || slotAt(detour.times[1]).op == Opcode::Halve)
    return {x, x, x};
  if (detour.helper.empty())
    return {x, x, problem_.limits.working};
  Literals others = detour.helper;
  others[subject] = no;
  return {x, x, registerAt(problem_.chosen(others))};
}

std::vector<Instruction> BlockEncoding::instructionsAt(unsigned time) const {
  for (const Detour &detour : detours_)
    if (std::ranges::count(detour.times, time) > 0 && formula_.holds(detour.taken))
      return {detourAt(detour, time)};
  std::vector<Instruction> lanes;
  for (const TermId operation : block_.operations)
    if (const Term term = problem_.values[operation]; formula_.holds(items_.at(operation).at[time]))
      lanes.push_back(
          {registerOf(operation), registerOf(term.left), registerOf(term.right), false});

  // A dummy operation works on real data, and on two different values if there are two.
  std::vector<unsigned> operands = registersHeld(time);
  if (!problem_.kept.empty() || operands.empty())
    operands.push_back(problem_.kept.empty() ? 0 : problem_.limits.working);
  const unsigned right = operands[isBinary(slotAt(time).op) && operands.size() > 1 ? 1 : 0];
  const std::vector<unsigned> after = registersHeld(time + 1);
  for (std::set<unsigned> taken(after.begin(), after.end()); lanes.size() < slotAt(time).lanes;)
    lanes.push_back({takeFree(taken), operands[0], right});
  return lanes;
}

std::vector<Instruction> BlockEncoding::movesAtEnd() const {
  std::vector<Instruction> moves;
  for (const auto &[cell, value] : block_.step.outputs) {
    const unsigned from = registerOf(value);
    if (const unsigned to = problem_.chosen(target_.at(cell)); to != from)
      moves.push_back({to, from, from, false});
  }
  return moves;
}

std::vector<Round> BlockEncoding::rounds(unsigned moves) const {
  std::vector<Round> rounds(block_.rounds);
  for (unsigned time = 0; time < times_; ++time)
    for (const Instruction &instruction : instructionsAt(time))
      rounds[time / problem_.pattern.slots.size()].operations.push_back(instruction);
  rounds.back().moves = movesAtEnd();
  for (Round &round : rounds)
    addIdleMoves(round.moves, moves);
  return rounds;
}

} // namespace atomc::transform
