#include "lower/queue.h"

#include "ir/walk.h"

namespace atomc::lower {
namespace {

constexpr unsigned stageGrowth = 4;
/// A stage saves time if the ring is at least this many times larger.
constexpr unsigned ringPerStage = 3;

bool isPushTo(const ir::Stmt &stmt, ir::QueueId queue) {
  return stmt.kind == ir::Stmt::Kind::Push && stmt.queue == queue;
}

/// Whether the number of pushes or pops so far may depend on a secret.
bool isUsedUnderSecretTest(const ir::Schedule &schedule, ir::QueueId queue) {
  const ir::Secrecy secrecy(schedule, ir::Secrecy::Flow::DataAndControl);
  bool found = false;
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &test) {
    if (secrecy.hasSecretTest(test))
      for (const ir::Block *side : {&test.body, &test.otherwise})
        ir::forEachStmt(*side, [&](const ir::Stmt &stmt) {
          found |=
              isPushTo(stmt, queue) || (stmt.kind == ir::Stmt::Kind::Pop && stmt.queue == queue);
        });
  });
  return found;
}

} // namespace

bool marksRounds(const ir::Stmt &loop) {
  bool found = false;
  ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
    found |= stmt.kind == ir::Stmt::Kind::Push || stmt.kind == ir::Stmt::Kind::Pop;
  });
  return found;
}

std::vector<unsigned> Queue::stagesOf(const ir::Schedule &schedule, const Options &options,
                                      ir::QueueId id, unsigned size) {
  std::vector<unsigned> stages;
  if (options.memory == Memory::Masked && options.optimize == target::Optimize::Speed &&
      schedule.queues[id].order != ir::Queue::Order::Shuffled &&
      !isUsedUnderSecretTest(schedule, id))
    for (unsigned stage = stageGrowth; stage * ringPerStage <= size; stage *= stageGrowth)
      stages.push_back(stage);
  return stages;
}

Queue::Queue(Integers &integers, Cells &cells, IntegerExpressions &expressions, Elements &elements,
             const ir::Schedule &schedule, const Options &options, ir::QueueId id, Tests tests)
    : integers_(integers), builder_(integers.builder()), cells_(cells), expressions_(expressions),
      elements_(elements), queue_(schedule.queues[id]), tests_(std::move(tests)),
      size_(options.queueSize(schedule, id, options.exponentBits)), pace_(queue_, size_) {
  const unsigned spare = schedule.variables[queue_.targets].size();
  std::set<unsigned> targets{spare};
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    if (isPushTo(stmt, id))
      for (const unsigned choice : expressions.choicesOf(stmt.values[0].operands[0]))
        targets.insert(choice);
  });
  targets_.assign(targets.begin(), targets.end());
  elements_.write({elements_.arrayOf(queue_.targets), indexOver(integers_.constant(spare))},
                  elements_.base());

  const bool secretPace = isUsedUnderSecretTest(schedule, id);
  for (const unsigned size : stagesOf(schedule, options, id, size_))
    stages_.push_back({addRing("stage", size), addCounter("fresh", {0, size}, true)});
  // Without a stage, a push whose condition is false goes to a spare slot.
  ring_ = addRing("ring", size_, stages_.empty());
  length_ = addCounter("length", {0, size_}, true);
  head_ = addCounter("head", {0, size_ - 1}, secretPace);
  credit_ = addCounter("credit", {pace_.start, pace_.price - 1}, secretPace, pace_.start);
  if (!stages_.empty()) {
    pops_ = addCounter("pops", {0, stages_.back().ring.size - 1}, false);
    pushes_ = addCounter("pushes", pops_.bounds, false);
  }
}

Queue::Counter Queue::addCounter(const std::string &name, Bounds bounds, bool secret, Wide start) {
  const Counter counter{
      {builder_.addScalar("queue_" + queue_.name + '_' + name, integers_.widthOf(bounds))},
      bounds,
      secret};
  store(counter, integers_.constant(start));
  return counter;
}

Integer Queue::load(const Counter &counter) {
  // The barrier keeps a compiler from tying a secret counter to a public one.
  return integers_.fromWord(builder_.barrier(builder_.load(counter.address)), counter.bounds,
                            counter.secret);
}

void Queue::store(const Counter &counter, const Integer &value) {
  builder_.store(counter.address, integers_.toWord(value, integers_.widthOf(counter.bounds)));
}

Integer Queue::minus(const Integer &left, const Integer &right) {
  return integers_.apply(
      Op::Subtract, left, right,
      {left.bounds.low - right.bounds.high, left.bounds.high - right.bounds.low});
}

Integer Queue::both(const Integer &left, const Integer &right) {
  return integers_.apply(Op::And, left, right, {0, 1});
}

Integer Queue::lowBits(const Integer &value, unsigned powerOfTwo) {
  return integers_.apply(Op::And, value, integers_.constant(powerOfTwo - 1), {0, powerOfTwo - 1});
}

Integer Queue::wrap(const Integer &value, const Integer &limit) {
  const Integer wrapped = minus(value, limit);
  return integers_.narrow(integers_.select(integers_.less(value, limit), value, wrapped),
                          {0, limit.bounds.high - 1});
}

Integer Queue::slotAt(const Integer &offset) {
  return wrap(integers_.add(load(head_), offset), integers_.constant(size_));
}

Integer Queue::randomBelow(const ir::Stmt &stmt, const Integer &limit) {
  expressions_.drawFor(stmt);
  const Integer scaled = integers_.multiply(expressions_.evaluate(stmt.values[0]), limit,
                                            {0, (Wide{size_} << ir::queueRandomBits) - 1});
  return integers_.shiftRight(scaled, integers_.constant(ir::queueRandomBits), {0, size_ - 1});
}

void Queue::ifZero(const Integer &value, Builder::Body body) {
  builder_.branch(integers_.equal(value, integers_.constant(0)).word, body, [] {});
}

/// Every slot starts with a full-size element, since a dummy may multiply by it.
Queue::Ring Queue::addRing(const std::string &name, unsigned size, unsigned spare) {
  const std::string prefix = "queue_" + queue_.name + '_' + name;
  const unsigned bits = Bounds{0, targets_.back()}.storageBits();
  const Ring ring{elements_.addElements(prefix, size + spare),
                  builder_.add({.name = prefix + "_targets", .bits = bits, .count = size + spare}),
                  size};
  integers_.forEach({0, size + spare - 1}, [&](const Integer &slot) {
    write(ring, slot, elements_.base(), constantWord(bits, targets_.back()));
  });
  return ring;
}

void Queue::write(const Ring &ring, const Integer &slot, const Elements::Value &factor,
                  Word target) {
  elements_.write({ring.factors, indexOver(slot)}, factor);
  cells_.write(ring.targets, indexOver(slot), target);
}

void Queue::copyIf(const Ring &to, const Integer &toSlot, const Ring &from, const Integer &fromSlot,
                   const Integer &condition) {
  elements_.copyIf(cells_.addressOf(to.factors, toSlot), cells_.addressOf(from.factors, fromSlot),
                   condition);
  const Address target = cells_.addressOf(to.targets, toSlot);
  const Word incoming = builder_.load(cells_.addressOf(from.targets, fromSlot));
  builder_.store(target, integers_.selectWord(condition, incoming, builder_.load(target)));
}

/// The n-th entry of all lies in a stage at n modulo its size, so each slot has one source. Slots
/// that hold no entry may take anything.
void Queue::emptyStage(std::size_t level) {
  const Ring &from = stages_[level].ring;
  const Integer fresh = load(stages_[level].fresh);
  const Integer length = load(length_);
  const Integer pops = load(pops_);
  if (level + 1 < stages_.size()) {
    const Ring &to = stages_[level + 1].ring;
    const Integer newest = minus(integers_.add(pops, length), integers_.constant(1));
    integers_.forEach({0, to.size - 1}, [&](const Integer &slot) {
      const Integer age = lowBits(minus(newest, slot), to.size);
      const Integer isFresh = integers_.less(age, fresh);
      copyIf(to, slot, from, lowBits(slot, from.size), isFresh);
    });
  } else {
    const Integer settled = minus(length, fresh);
    integers_.forEach({0, size_ - 1}, [&](const Integer &offset) {
      const Integer isFresh = integers_.invert(integers_.less(offset, settled));
      const Integer source = lowBits(integers_.add(pops, offset), from.size);
      copyIf(ring_, slotAt(offset), from, source, isFresh);
    });
  }
  store(stages_[level].fresh, integers_.constant(0));
}

void Queue::emptyStagesThatAreDue(std::size_t level, const Integer &pushes) {
  if (level < stages_.size())
    ifZero(lowBits(pushes, stages_[level].ring.size), [&] {
      emptyStage(level);
      emptyStagesThatAreDue(level + 1, pushes);
    });
}

Integer Queue::push(const ir::Stmt &stmt) {
  const ir::Expr &product = stmt.values[0];
  const Word target = integers_.toWord(expressions_.indexOf(product.operands[0]).value,
                                       builder_.object(ring_.targets).bits);
  const Elements::Value factor = elements_.evaluate(product.operands[1]);
  const Integer wanted = expressions_.condition(stmt.values[1]);
  const Integer length = load(length_);
  const Integer hasRoom = integers_.less(length, integers_.constant(size_));
  const Integer accepted = both(wanted, hasRoom);
  store(length_, integers_.add(length, accepted));

  if (stages_.empty()) {
    write(ring_, integers_.select(accepted, slotAt(length), integers_.constant(size_)), factor,
          target);
  } else {
    // The first stage always has a free slot at the tail, so the factor goes there in any case.
    const Ring &first = stages_.front().ring;
    write(first, lowBits(integers_.add(load(pops_), length), first.size), factor, target);
    for (const Stage &stage : stages_)
      store(stage.fresh, integers_.add(load(stage.fresh), accepted));
    const Integer pushes =
        lowBits(integers_.add(load(pushes_), integers_.constant(1)), stages_.back().ring.size);
    store(pushes_, pushes);
    emptyStagesThatAreDue(0, pushes);
  }
  return both(wanted, integers_.invert(hasRoom));
}

void Queue::consume(const Integer &slot) {
  const Integer length = load(length_);
  const Integer any = integers_.isNonZero(length);
  const Integer stored = integers_.fromWord(cells_.read(ring_.targets, indexOver(slot)),
                                            {targets_.front(), targets_.back()}, true);
  const Index target{integers_.select(any, stored, integers_.constant(targets_.back())), targets_};
  elements_.multiplyInto({elements_.arrayOf(queue_.targets), target},
                         {ring_.factors, indexOver(slot)});
  store(length_, minus(length, any));
}

void Queue::consumeAny(const ir::Stmt &stmt, const Integer &vacated) {
  const Integer slot = slotAt(randomBelow(stmt, load(length_)));
  consume(slot);
  const Word target = cells_.read(ring_.targets, indexOver(vacated));
  write(ring_, slot, elements_.read({ring_.factors, indexOver(vacated)}, {}), target);
}

void Queue::popOne(const ir::Stmt &stmt) {
  const Integer head = load(head_);
  if (!stages_.empty()) {
    const Integer pops = load(pops_);
    const Integer length = load(length_);
    for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) {
      const Integer holdsHead = integers_.invert(integers_.less(load(stage->fresh), length));
      copyIf(ring_, head, stage->ring, lowBits(pops, stage->ring.size), holdsHead);
    }
    store(pops_, lowBits(integers_.add(pops, integers_.constant(1)), stages_.back().ring.size));
  }
  if (queue_.order == ir::Queue::Order::Shuffled)
    consumeAny(stmt, head);
  else
    consume(head);
  store(head_, slotAt(integers_.constant(1)));
  tests_.mark();
}

void Queue::pop(const ir::Stmt &stmt) {
  if (pace_.gain == pace_.price && pace_.start == 0)
    return popOne(stmt);
  const Integer credit = integers_.add(load(credit_), integers_.constant(pace_.gain));
  const Integer price = integers_.constant(pace_.price);
  builder_.branch(
      tests_.ofControl(integers_.less(credit, price)), [&] { store(credit_, credit); },
      [&] {
        store(credit_, minus(credit, price));
        popOne(stmt);
      });
}

/// The head stays where it is, so that nothing public depends on how long this takes.
void Queue::drain(const ir::Stmt &stmt) {
  for (std::size_t level = 0; level < stages_.size(); ++level)
    emptyStage(level);
  tests_.mark();
  const Integer total = load(length_);
  const bool rotated = queue_.order == ir::Queue::Order::Rotated;
  const Integer start = rotated ? randomBelow(stmt, total) : integers_.constant(0);
  const auto consumeNext = [&] {
    const Integer left = load(length_);
    if (queue_.order == ir::Queue::Order::Shuffled) {
      const Integer last = minus(left, integers_.isNonZero(left));
      return consumeAny(stmt, slotAt(integers_.narrow(last, {0, size_})));
    }
    const Integer done = integers_.narrow(minus(total, left), {0, size_});
    consume(slotAt(rotated ? wrap(integers_.add(start, done), total) : done));
  };
  if (queue_.padded)
    return integers_.forEach({0, size_ - 1}, [&](const Integer &round) {
      // Every slot gets its turn, so none has to be found by a scan.
      if (queue_.order == ir::Queue::Order::Oldest)
        consume(slotAt(round));
      else
        consumeNext();
      tests_.mark();
    });
  builder_.loop([&] {
    builder_.exitUnless(tests_.ofDrain(integers_.isNonZero(load(length_))));
    consumeNext();
  });
  tests_.mark();
}

} // namespace atomc::lower
