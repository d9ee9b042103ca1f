#include "check/correct/driver/lockstep.h"

#include "lower/worker.h"

#include <llvm/Support/SaveAndRestore.h>

namespace atomc::audit::exact {

void Lockstep::runAhead() {
  if (std::exchange(isAhead_, true))
    return;
  const Word aside = Word::constant(static_cast<Bits>(lower::Test::Aside));
  while (!run_.runTo(declassifier_) && field(run_.core.argument(0, 1), 0, 8) == aside)
    run_.runTo(declassifier_);
}

void Lockstep::meet() {
  deadline_.enforce();
  runAhead();
  isAhead_ = false;
  if (run_.core.hasReturned())
    throw GaveUp("it returns before the schedule's loop has ended");
}

void Lockstep::passMark(bool startsRound) {
  meet();
  if (loops_ != Loops::Observed && !isInRound_)
    cuts_.cut(startsRound);
}

void Lockstep::followLoop(const ir::Stmt &loop, llvm::function_ref<void()> atTest) {
  Diagrams &diagrams = run_.diagrams;
  const LoopTest test{run_, reference_, loop};
  for (std::optional<Guesses::key_type> last;; reference_.run(loop.body)) {
    if (declassifier_) {
      meet();
      atTest();
      const Word link = run_.core.get(run_.core.architecture().link);
      const Guesses::key_type place{&loop, constantOf(link).value_or(0)};
      RelationGuess &guess = guesses_[place];
      if (loops_ == Loops::Observed) {
        guess.observe(test, std::exchange(last, place) == place);
      } else if (loops_ == Loops::ByInduction && guess.repeats()) {
        const llvm::SaveAndRestore inRound(isInRound_, true);
        proveLoop(test, guess.guess(), [&] {
          // An earlier round may have been given up half way.
          isAhead_ = false;
          atTest();
          reference_.run(loop.body);
          meet();
        });
        isAhead_ = false;
        return atTest();
      } else if (!isInRound_) {
        cuts_.cut(/*integers=*/true);
      }
    }
    const Node condition = reference_.holds(loop.values[0]);
    if (diagrams.both(run_.path, condition) == Diagrams::no)
      return;
    if (!diagrams.implies(run_.path, condition))
      throw Undecided("the proof does not cover this atomic loop", condition);
  }
}

/// A drain ends within the queue's size. So each number of rounds is followed, as far as the mark
/// after the drain, where the runs are joined again.
void Lockstep::followDrain(llvm::function_ref<Node()> hasEntries,
                           llvm::function_ref<void()> round) {
  Diagrams &diagrams = run_.diagrams;
  const Node path = run_.path;
  const Node care = run_.meanings.care;
  Join machine(run_);
  Reference::Variables joint = reference_.variables;
  for (;; round()) {
    passMark(false);
    const Node more = diagrams.both(run_.path, hasEntries());
    if (const Node done = diagrams.both(run_.path, diagrams.negated(more)); done != Diagrams::no) {
      const State test = run_.core.save();
      run_.follow(done, care);
      meet();
      machine.add();
      for (const auto &[cells, present] : llvm::zip(joint, reference_.variables))
        for (const auto &[cell, value] : llvm::zip(cells, present))
          cell = diagrams.select(done, value, cell);
      run_.core.restore(test);
    }
    if (more == Diagrams::no)
      break;
    run_.follow(more, care);
  }
  run_.follow(path, care);
  machine.resume();
  for (const auto &[cells, values] : llvm::zip(reference_.variables, joint))
    cells = std::move(values);
  isAhead_ = true;
  passMark(false);
}

} // namespace atomc::audit::exact
