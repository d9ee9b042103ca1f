#pragma once

#include "check/correct/driver/driver_run.h"
#include "check/correct/driver/reference.h"

#include <llvm/ADT/DenseSet.h>

namespace atomc::audit::exact {

/// Keeps the diagrams of a long run small. A queue's slots depend on all of the exponent so far,
/// but that the machine does as the schedule does follows from any state that the two share.
///
/// A cut puts new names and variables in the place of diagrams, alike in the machine and in the
/// schedule. For each real run there are values of them which make everything what it was, so a
/// cut is sound wherever it is made. Kuehlmann and Krohm compare circuits so.
class Cuts {
public:
  Cuts(DriverRun &run, Reference &reference) : run_(run), reference_(reference) {}

  /// Names each element that is a selection. With `integers`, each integer of a queue that has
  /// changed may from now on have any of its values, whatever the others have.
  void cut(bool integers);
  /// Has no cut replace this condition, since a word that does not change may hold it.
  void keep(Node bit);

private:
  /// An integer that is being rebuilt, from its highest bit down.
  struct Rebuilt {
    Node *cell = nullptr;
    std::vector<Node> bits;
    std::set<Diagrams::Integer> values;
    /// The bits that it has so far, and their value.
    Diagrams::Integer decided = 0;
    Node value = Diagrams::no;
  };

  Node bitOf(Node integer, unsigned index);
  void rebuild(llvm::MutableArrayRef<Rebuilt> integers, Control::Renaming &renaming);
  void decide(Rebuilt &integer, unsigned index, Node bit);
  Node anyBit(const Rebuilt &integer, unsigned index);
  Control::Renaming generalizeQueues();
  void renewMachine(const std::shared_ptr<const Control::Renaming> &renaming);

  DriverRun &run_;
  Reference &reference_;
  const unsigned bitKey_ = run_.diagrams.newKey();
  const unsigned unionKey_ = run_.diagrams.newKey();
  /// The bits and the integers that no cut replaces.
  llvm::DenseSet<Node> keptBits_, keptIntegers_;
  /// The first term that the last cut of each kind has not seen.
  std::size_t firstElement_ = 0;
  std::size_t firstInteger_ = 0;
};

/// Makes one state of several in which the machine is at the same place.
class Join {
public:
  explicit Join(DriverRun &run) : run_(run) {}

  /// Adds the present state, for the inputs of the present path. No two may share an input.
  void add();
  /// Puts the machine in the joint state.
  void resume() { run_.core.restore(state_.value()); }

private:
  DriverRun &run_;
  std::optional<State> state_;
};

} // namespace atomc::audit::exact
