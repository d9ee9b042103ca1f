#include "check/correct/driver/queue_model.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {

using ir::Op;

QueueModel::QueueModel(const ir::Queue &queue, const QueueLayout &layout, Cells cells,
                       Diagrams &diagrams, Meanings &meanings, Arithmetic arithmetic)
    : pace_(queue, layout.size), cells_(cells), diagrams_(diagrams), meanings_(meanings),
      arithmetic_(std::move(arithmetic)), size_(layout.size) {
  if (queue.order != ir::Queue::Order::Oldest)
    throw GaveUp("the proof does not cover a queue with a random order");
  Ring last{size_, 0};
  for (const unsigned size : layout.stages) {
    if (size <= last.size || size > size_ || (last.size != 0 && size % last.size != 0))
      throw GaveUp("the stages of a queue do not fit each other");
    last = stages_.emplace_back(Ring{last.first + last.size, size});
  }
}

void QueueModel::clear(Node filler) {
  const unsigned slots = stages_.empty() ? size_ : stages_.back().first + stages_.back().size;
  cells_.factors.assign(slots, filler);
  cells_.targets.assign(slots, diagrams_.leaf(std::ssize(cells_.registers)));
  // The last is the register that dummies multiply into.
  cells_.factors.push_back(filler);
  cells_.counters.assign(FirstFresh + stages_.size(), Diagrams::no);
  counter(Credit) = diagrams_.leaf(pace_.start);
}

Diagrams::Integer QueueModel::known(Counter which) {
  return diagrams_.onlyValue(counter(which), meanings_.path,
                             "the proof does not cover a queue whose pace depends on the exponent");
}

Node QueueModel::modulo(Node a, unsigned size) {
  return arithmetic_(Op::Modulo, a, diagrams_.leaf(size));
}

Node QueueModel::slotAt(Node offset) {
  return modulo(arithmetic_(Op::Add, counter(Head), offset), size_);
}

void QueueModel::storeIf(Node condition, unsigned slot, Node target, Node factor) {
  cells_.targets[slot] = diagrams_.select(condition, target, cells_.targets[slot]);
  cells_.factors[slot] = diagrams_.select(condition, factor, cells_.factors[slot]);
}

void QueueModel::copyIf(Node condition, unsigned to, unsigned from) {
  storeIf(condition, to, cells_.targets[from], cells_.factors[from]);
}

void QueueModel::emptyStage(unsigned level) {
  const Ring &from = stages_[level];
  const Node fresh = std::exchange(counter(FirstFresh + level), Diagrams::no);
  const Integer pops = known(Pops);
  if (level + 1 < stages_.size()) {
    const Ring &to = stages_[level + 1];
    const Node newest = modulo(plus(counter(Length), pops - 1), to.size);
    for (unsigned slot = 0; slot < to.size; ++slot) {
      const Node age = modulo(plus(newest, to.size - slot), to.size);
      copyIf(less(age, fresh), to.first + slot, from.first + slot % from.size);
    }
    return;
  }
  const Node settled = arithmetic_(Op::Subtract, counter(Length), fresh);
  const Integer head = known(Head);
  for (unsigned offset = 0; offset < size_; ++offset)
    copyIf(less(settled, diagrams_.leaf(offset + 1)), (head + offset) % size_,
           from.first + (pops + offset) % from.size);
}

Node QueueModel::push(Node wanted, Node target, Node factor) {
  const Node length = counter(Length);
  const Node hasRoom = less(length, diagrams_.leaf(size_));
  const Node accepted = diagrams_.both(wanted, hasRoom);
  const auto count = [&](unsigned which) {
    counter(which) = diagrams_.select(accepted, plus(counter(which), 1), counter(which));
  };
  const auto store = [&](Node condition, unsigned first, Node slot) {
    for (const Integer each : diagrams_.valuesOf(slot, Diagrams::yes))
      storeIf(diagrams_.both(condition, diagrams_.equal(slot, diagrams_.leaf(each))), first + each,
              target, factor);
  };
  count(Length);
  if (stages_.empty()) {
    store(accepted, 0, slotAt(length));
  } else {
    store(Diagrams::yes, stages_[0].first, modulo(plus(length, known(Pops)), stages_[0].size));
    const Integer pushes = (known(Pushes) + 1) % stages_.back().size;
    counter(Pushes) = diagrams_.leaf(pushes);
    for (unsigned level = 0; level < stages_.size(); ++level)
      count(FirstFresh + level);
    for (unsigned level = 0; level < stages_.size() && pushes % stages_[level].size == 0; ++level)
      emptyStage(level);
  }
  return diagrams_.both(wanted, diagrams_.negated(hasRoom));
}

Node QueueModel::hasEntries() {
  return less(Diagrams::no, counter(Length));
}

void QueueModel::consume(Node slot) {
  const Integer dummy = std::ssize(cells_.registers);
  const auto registerAt = [&](Integer index) -> Node & {
    return index == dummy ? cells_.factors.back() : cells_.registers.at(index);
  };
  const Node any = hasEntries();
  const Node target = diagrams_.select(
      any, diagrams_.pick(slot, [&](Integer index) { return cells_.targets.at(index); }),
      diagrams_.leaf(dummy));
  const Node factor = diagrams_.pick(slot, [&](Integer index) { return cells_.factors.at(index); });
  const std::set<Integer> targets = diagrams_.valuesOf(target, Diagrams::yes);
  if (*targets.begin() < 0 || *targets.rbegin() > dummy)
    throw GaveUp("an index of the schedule may be out of range");
  const Node product = meanings_.apply("times", diagrams_.pick(target, registerAt), factor);
  for (const Integer index : targets)
    registerAt(index) = diagrams_.select(diagrams_.equal(target, diagrams_.leaf(index)), product,
                                         registerAt(index));
  counter(Length) = diagrams_.select(any, plus(counter(Length), -1), Diagrams::no);
}

bool QueueModel::pop() {
  const Integer credit = known(Credit) + pace_.gain;
  counter(Credit) = diagrams_.leaf(credit < pace_.price ? credit : credit - pace_.price);
  if (credit < pace_.price)
    return false;
  if (!stages_.empty()) {
    const Integer pops = known(Pops);
    for (unsigned level = stages_.size(); level-- > 0;)
      copyIf(diagrams_.negated(less(counter(FirstFresh + level), counter(Length))), known(Head),
             stages_[level].first + pops % stages_[level].size);
    counter(Pops) = diagrams_.leaf((pops + 1) % stages_.back().size);
  }
  consume(counter(Head));
  counter(Head) = slotAt(Diagrams::yes);
  return true;
}

void QueueModel::gather() {
  for (unsigned level = 0; level < stages_.size(); ++level)
    emptyStage(level);
}

/// The head stays where it is, which is as good as any place for a queue that ends empty.
void QueueModel::consumeNext(unsigned round) {
  consume(slotAt(diagrams_.leaf(round)));
}

} // namespace atomc::audit::exact
