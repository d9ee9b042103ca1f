#pragma once

#include "transform/placement.h"

namespace atomc::transform {

/// For each cell of a state, a literal for each working register that may hold it.
using Homes = std::map<unsigned, smt::Literals>;

/// What the blocks of one plan share while it is being placed.
struct PlacementProblem {
  smt::Formula &formula;
  const TermTable &values;
  const Pattern &pattern;
  PlacementLimits limits;
  std::vector<TermId> kept;

  /// After the constants, for dummy operations that halve a value and still need the whole.
  unsigned scratch() const { return limits.working + kept.size(); }
  void requireSame(const smt::Literals &a, const smt::Literals &b,
                   smt::Literal condition = smt::Formula::yes) const;
  void requireApart(const smt::Literals &a, const smt::Literals &b,
                    smt::Literal condition = smt::Formula::yes) const;
  /// Which of the literals holds in the model, or their number if none does.
  unsigned chosen(const smt::Literals &choices) const;
};

/// The constraints on one block. Its times are the slots of its rounds, one after the other.
class BlockEncoding {
public:
  BlockEncoding(const PlacementProblem &problem, const Block &block, const Homes &source,
                const Homes &target);

  /// For each cell of the target, that it has to be moved there.
  const smt::Literals &moved() const { return moved_; }
  /// That there are no dummy operations which cancel each other.
  smt::Literal isPlain() const;
  /// For each operation that could, that it overwrites an operand.
  smt::Literals inPlace() const;
  /// That both blocks do their operations alike, if they have the same ones but for constants.
  smt::Literal isLike(const BlockEncoding &other) const;

  /// Reads the model.
  std::vector<Round> rounds(unsigned moves) const;

private:
  /// Something that a working register holds: an input of the block, or a result.
  struct Item {
    smt::Literals home;
    /// By time: that it is computed then, and that it has been by then.
    smt::Literals at;
    smt::Literals done;
    /// That it is held before each time, and at the end.
    smt::Literals held;
    std::vector<TermId> users;
  };

  /// Dummy operations that together leave a value as it was: x + y - y, (x + x) / 2, or
  /// x + x - (x + x) / 2, in some order. They need no free register, and a fault in one is not
  /// lost.
  struct Detour {
    std::vector<unsigned> times;
    smt::Literal taken = smt::Formula::no;
    /// That each item is x, and that it is y.
    smt::Literals subject;
    smt::Literals helper;
  };

  const Slot &slotAt(unsigned time) const;
  void addOperation(TermId operation);
  void addLifetimes();
  void addDetours();
  void addDetour(const std::vector<unsigned> &times, bool needsHelper);
  void fillSlot(unsigned time);
  void addMoves();
  std::vector<Term> shape() const;

  unsigned registerOf(TermId value) const;
  std::vector<unsigned> registersHeld(unsigned time) const;
  std::vector<Instruction> instructionsAt(unsigned time) const;
  Instruction detourAt(const Detour &detour, unsigned time) const;
  std::vector<Instruction> movesAtEnd() const;

  const PlacementProblem &problem_;
  smt::Formula &formula_;
  const Block &block_;
  const Homes &target_;
  unsigned times_;
  std::map<TermId, Item> items_;
  std::vector<Detour> detours_;
  smt::Literals moved_;
};

} // namespace atomc::transform
