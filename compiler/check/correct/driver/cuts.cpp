#include "check/correct/driver/cuts.h"

#include "check/correct/driver/either.h"
#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// The low bits of the schedule's own integers, which a queue's may happen to equal.
constexpr unsigned keptLowBits = 8;

} // namespace

Node Cuts::bitOf(Node integer, unsigned index) {
  return run_.diagrams.combine(bitKey_, integer, run_.diagrams.leaf(index),
                               [](auto value, auto at) { return value >> at & 1; });
}

void Cuts::keep(Node bit) {
  if (keptBits_.insert(bit).second)
    keptBits_.insert(run_.diagrams.negated(bit));
}

void Cuts::decide(Rebuilt &integer, unsigned index, Node bit) {
  Diagrams &diagrams = run_.diagrams;
  const Diagrams::Integer weight = Diagrams::Integer{1} << index;
  integer.decided |= weight;
  integer.value =
      diagrams.combine(unionKey_, integer.value,
                       diagrams.select(bit, diagrams.leaf(weight), Diagrams::no), std::bit_or<>());
}

/// A new variable, unless the integer's values leave no choice after the bits that it has.
Node Cuts::anyBit(const Rebuilt &integer, unsigned index) {
  std::map<Diagrams::Integer, unsigned> choices;
  for (const Diagrams::Integer value : integer.values)
    choices[value & integer.decided] |= 1U << (value >> index & 1);
  Diagrams &diagrams = run_.diagrams;
  const Node choice = diagrams.map(integer.value, [&](auto start) { return choices[start]; });
  const auto is = [&](int bits) { return diagrams.equal(choice, diagrams.leaf(bits)); };
  return diagrams.select(diagrams.variable(), diagrams.either(is(2), is(3)), is(2));
}

/// The bits of one weight get neighbouring variables, which keeps sums and comparisons small.
void Cuts::rebuild(llvm::MutableArrayRef<Rebuilt> integers, Control::Renaming &renaming) {
  const auto takeKnownBits = [&](Rebuilt &integer) {
    for (const auto &[index, bit] : llvm::enumerate(integer.bits))
      if ((integer.decided >> index & 1) == 0 &&
          (keptBits_.contains(bit) || renaming.contains(bit)))
        decide(integer, index, keptBits_.contains(bit) ? bit : renaming.lookup(bit));
  };
  for (unsigned index = 8 * sizeof(int); index-- > 0;)
    for (Rebuilt &integer : integers) {
      if (index >= integer.bits.size())
        continue;
      takeKnownBits(integer);
      if (integer.decided >> index & 1)
        continue;
      const Node bit = anyBit(integer, index);
      renaming[integer.bits[index]] = bit;
      renaming[run_.diagrams.negated(integer.bits[index])] = run_.diagrams.negated(bit);
      keep(bit);
      decide(integer, index, bit);
    }
  for (const Rebuilt &integer : integers)
    keptIntegers_.insert(*integer.cell = integer.value);
}

Control::Renaming Cuts::generalizeQueues() {
  Diagrams &diagrams = run_.diagrams;
  const auto isNew = [&](Node cell) {
    return !diagrams.constantOf(cell) && !keptIntegers_.contains(cell);
  };
  keep(Diagrams::no);
  for (unsigned variable = 0; variable < reference_.firstOfQueues(); ++variable)
    if (!reference_.isElement(variable))
      for (const Node cell : llvm::make_filter_range(reference_.variables[variable], isNew)) {
        keptIntegers_.insert(cell);
        for (unsigned index = 0; index < keptLowBits; ++index)
          keep(bitOf(cell, index));
      }

  Control::Renaming renaming;
  for (unsigned variable = reference_.firstOfQueues(); variable < reference_.variables.size();
       ++variable) {
    if (reference_.isElement(variable))
      continue;
    std::vector<Rebuilt> integers;
    for (Node &cell : llvm::make_filter_range(reference_.variables[variable], isNew)) {
      Rebuilt integer{.cell = &cell, .values = diagrams.valuesOf(cell, Diagrams::yes)};
      if (*integer.values.begin() < 0 || !llvm::isInt<32>(*integer.values.rbegin()))
        continue;
      while (*integer.values.rbegin() >> integer.bits.size() != 0)
        integer.bits.push_back(bitOf(cell, integer.bits.size()));
      integers.push_back(std::move(integer));
    }
    if (reference_.holdsCounters(variable))
      rebuild(integers, renaming);
    else
      for (Rebuilt &integer : integers)
        rebuild(integer, renaming);
  }
  return renaming;
}

void Cuts::renewMachine(const std::shared_ptr<const Control::Renaming> &renaming) {
  // The context is recognised by its words.
  llvm::DenseMap<const Term *, Word> renewed;
  for (const Word member : llvm::make_second_range(run_.context))
    for (const Part &part : partsOf(member))
      if (part.word.term)
        renewed[part.word.term] = part.word.term->whole();
  const auto wordFor = [&](const Term &term) {
    if (term.op != Term::Op::Input)
      return renaming && term.op != Term::Op::Address
                 ? run_.control.renamed(run_.terms, term.whole(), renaming)
                 : term.whole();
    const Node meaning = run_.meaningOf(term.whole());
    const Node name = term.id < firstElement_ ? meaning : run_.meanings.abbreviated(meaning);
    return name == meaning ? term.whole() : run_.wordFor(name, term.width);
  };
  const auto renewSlice = [&](Word slice) {
    if (!slice.term)
      return slice;
    const auto [entry, isNew] = renewed.try_emplace(slice.term);
    if (isNew)
      entry->second = wordFor(*slice.term);
    return entry->second.term == slice.term ? slice
                                            : field(entry->second, slice.from(), slice.width());
  };
  const std::size_t first = renaming ? firstInteger_ : firstElement_;
  run_.core.forEachCell([&](Word &word) {
    if (!word.term || word.term->id < first)
      return;
    if (!is(word, Term::Op::Concat)) {
      word = renewSlice(word);
      return;
    }
    Parts parts = partsOf(word);
    for (Part &part : parts)
      part.word = renewSlice(part.word);
    word = concat(parts);
  });
}

void Cuts::cut(bool integers) {
  for (const auto &[variable, cells] : llvm::enumerate(reference_.variables))
    if (reference_.isElement(variable))
      for (Node &cell : cells)
        cell = run_.meanings.abbreviated(cell);
  renewMachine(integers ? std::make_shared<const Control::Renaming>(generalizeQueues()) : nullptr);
  firstElement_ = run_.terms.size();
  if (integers)
    firstInteger_ = firstElement_;
  run_.diagrams.forgetResults();
}

void Join::add() {
  State state = run_.core.save();
  if (!state_) {
    state_ = std::move(state);
    return;
  }
  const auto sameCells = [](const Object &a, const Object &b) { return a.cells == b.cells; };
  std::vector<Cell> &stack = state_->objects[0].cells;
  const unsigned link = run_.core.architecture().link;
  if (state.pc != state_->pc || state.registers[link] != state_->registers[link] ||
      state.objects[0].cells.size() != stack.size() || state.hasOutput != state_->hasOutput ||
      !std::ranges::equal(llvm::drop_begin(state.objects), llvm::drop_begin(state_->objects),
                          sameCells))
    throw GaveUp("the ways from a test of a secret do not meet again");
  Either either(run_, run_.path);
  const auto join = [&](Cell &joint, const Cell &cell) {
    if (joint && cell)
      joint = either.of(*cell, *joint, std::max(cell->width(), joint->width()));
    else
      joint.reset();
  };
  for (const auto &[joint, cell] : llvm::zip(state_->registers, state.registers))
    join(joint, cell);
  for (const auto &[joint, cell] : llvm::zip(stack, state.objects[0].cells))
    join(joint, cell);
}

} // namespace atomc::audit::exact
