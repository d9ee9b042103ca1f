#pragma once

#include "ir/queues.h"
#include "lower/elements.h"

#include <functional>

namespace atomc::lower {

/// Whether each round of a `for` starts with a mark, as it does if it pushes or pops. Compilers
/// leave no work on the queue's counters pending there.
bool marksRounds(const ir::Stmt &loop);

/// Lowers the statements of one queue, at one size.
///
/// The entries lie in a ring. A pop of an empty queue moves the head like any other, so the head is
/// public and only the tail is secret. Under masked memory a push would have to visit every slot;
/// instead it goes to a ring of 4, which is emptied into one of 16 after every 4 pushes, and so on.
class Queue {
public:
  /// How the worker lets a test decide a branch.
  struct Tests {
    /// One that follows from the branches taken so far.
    std::function<Word(const Integer &)> ofControl;
    /// Whether a drain goes on.
    std::function<Word(const Integer &)> ofDrain;
    /// Precedes a drain, and follows it and each multiplication, unless a test does.
    std::function<void()> mark;
  };

  /// The sizes of its stages, smallest first.
  static std::vector<unsigned> stagesOf(const ir::Schedule &schedule, const Options &options,
                                        ir::QueueId id, unsigned size);

  /// Emits the declaration.
  Queue(Integers &integers, Cells &cells, IntegerExpressions &expressions, Elements &elements,
        const ir::Schedule &schedule, const Options &options, ir::QueueId id, Tests tests);

  /// Gives the condition that it overflows. The entry is then dropped.
  Integer push(const ir::Stmt &stmt);
  void pop(const ir::Stmt &stmt);
  void drain(const ir::Stmt &stmt);

private:
  /// A variable of the generated code.
  struct Counter {
    Address address;
    Bounds bounds;
    bool secret = false;
  };
  /// An entry is a factor, and the index of its target.
  struct Ring {
    ObjectId factors = 0;
    ObjectId targets = 0;
    unsigned size = 0;
  };
  struct Stage {
    Ring ring;
    /// The entries that came since it was emptied, popped ones included.
    Counter fresh;
  };

  Counter addCounter(const std::string &name, Bounds bounds, bool secret, Wide start = 0);
  Integer load(const Counter &counter);
  void store(const Counter &counter, const Integer &value);
  Integer minus(const Integer &left, const Integer &right);
  Integer both(const Integer &left, const Integer &right);
  Integer lowBits(const Integer &value, unsigned powerOfTwo);
  /// For a value below twice the limit.
  Integer wrap(const Integer &value, const Integer &limit);
  /// The slot of the entry that is `offset` behind the head.
  Integer slotAt(const Integer &offset);
  Integer randomBelow(const ir::Stmt &stmt, const Integer &limit);
  void ifZero(const Integer &value, Builder::Body body);

  Ring addRing(const std::string &name, unsigned size, unsigned spare = 0);
  void write(const Ring &ring, const Integer &slot, const Elements::Value &factor, Word target);
  /// Both slots are public.
  void copyIf(const Ring &to, const Integer &toSlot, const Ring &from, const Integer &fromSlot,
              const Integer &condition);
  void emptyStage(std::size_t level);
  void emptyStagesThatAreDue(std::size_t level, const Integer &pushes);

  /// Multiplies by the entry in a slot, which is a dummy if the queue is empty, and counts it out.
  void consume(const Integer &slot);
  /// The same for a random entry, whose slot then takes the entry in `vacated`.
  void consumeAny(const ir::Stmt &stmt, const Integer &vacated);
  void popOne(const ir::Stmt &stmt);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  IntegerExpressions &expressions_;
  Elements &elements_;
  const ir::Queue &queue_;
  Tests tests_;
  unsigned size_;
  ir::Pace pace_;
  /// The targets that a push can name, and last the spare cell that dummies go to.
  std::vector<unsigned> targets_;

  Ring ring_;
  /// Smallest first.
  std::vector<Stage> stages_;
  Counter length_;
  Counter head_;
  Counter credit_;
  /// The numbers of pops and of pushes, modulo the size of the last stage.
  Counter pops_;
  Counter pushes_;
};

} // namespace atomc::lower
