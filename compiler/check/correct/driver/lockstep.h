#pragma once

#include "check/correct/driver/cuts.h"
#include "check/correct/driver/induction.h"
#include "support/deadline.h"

namespace atomc::audit::exact {

/// By a loop, and the return address at its test.
using Guesses = std::map<std::pair<const ir::Stmt *, Bits>, RelationGuess>;

/// Keeps the machine in step with the schedule. They meet at the calls of the declassifier: at each
/// test of an atomic loop or a drain, and at the marks of lower::Test. Nothing rests on which
/// call is taken for which, since each meeting only relates two states as they are.
class Lockstep {
public:
  /// What becomes of an atomic loop.
  enum class Loops { Observed, ByInduction, Unrolled };

  /// Without a `declassifier`, the machine runs to its end at once.
  Lockstep(DriverRun &run, Reference &reference, std::optional<std::uint32_t> declassifier,
           Loops loops, Guesses &guesses, Cuts &cuts, const Deadline &deadline)
      : run_(run), reference_(reference), declassifier_(declassifier), loops_(loops),
        guesses_(guesses), deadline_(deadline), cuts_(cuts) {}

  /// Lets the machine go first, as far as the next meeting.
  void runAhead();

  // As in Reference::Hooks. `atTest` is told when both have come to the test of a loop.
  void followLoop(const ir::Stmt &loop, llvm::function_ref<void()> atTest);
  void followDrain(llvm::function_ref<Node()> hasEntries, llvm::function_ref<void()> round);
  void passMark(bool startsRound);

private:
  void meet();

  DriverRun &run_;
  Reference &reference_;
  const std::optional<std::uint32_t> declassifier_;
  const Loops loops_;
  Guesses &guesses_;
  const Deadline &deadline_;
  Cuts &cuts_;
  /// Whether the machine waits at a meeting that the schedule has yet to reach.
  bool isAhead_ = false;
  /// A cut would hide from an induction what a round has left as it was.
  bool isInRound_ = false;
};

} // namespace atomc::audit::exact
