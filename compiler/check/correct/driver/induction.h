#pragma once

#include "check/correct/driver/driver_run.h"
#include "check/correct/driver/reference.h"

namespace atomc::audit::exact {

/// A cell of a variable of the Reference.
using VariableCell = std::pair<unsigned, unsigned>;
/// A register of the machine, or maxRegisters more than the height of a byte in its stack.
using Location = unsigned;

/// A bit that follows from the schedule's integers at the test of a loop.
struct Feature {
  enum class Kind {
    /// The constant 0, and the loop's condition.
    Constant,
    Condition,
    /// With x the cell less `bias`: the bit `number` of x, and the bit x of `number`.
    Bit,
    Among,
    /// Nothing explains it.
    Unknown,
  };

  Kind kind = Kind::Unknown;
  VariableCell cell;
  Bits number = 0;
  Diagrams::Integer bias = 0;
  bool negated = false;
};

/// How the machine's state is guessed to follow from the schedule's, each time that it comes to the
/// test of a loop. A location that is not named keeps its value.
struct Relation {
  /// The least and the greatest value of each integer that the loop changes.
  std::map<VariableCell, std::pair<Diagrams::Integer, Diagrams::Integer>> ranges;
  /// For each bit of a location. With no features, the location may hold anything.
  std::map<Location, std::vector<Feature>> features;
  /// The register that an array holds, and its bytes, by its first byte.
  std::map<Location, std::pair<VariableCell, unsigned>> elements;
  /// The registers that the loop changes, and whether each is known to be set.
  std::map<VariableCell, bool> registers;
};

/// The state of both at the test of a loop.
struct LoopTest {
  DriverRun &run;
  Reference &reference;
  const ir::Stmt &loop;
};

/// Guesses a Relation from runs on known exponents, by comparing the values that each bit of the
/// machine has had with those of each feature, as van Eijk does for circuits. Nothing rests on it.
class RelationGuess {
public:
  /// `again` tells that the loop has not been left since the last test.
  void observe(const LoopTest &test, bool again);
  bool repeats() const { return repeats_; }
  Relation guess() const;

private:
  /// A sum of values with a random weight for each test, which stands for their sequence.
  using Signature = std::uint64_t;

  struct Observed {
    bool changes = false;
    bool alwaysConstant = true;
    std::vector<Signature> bits;
    /// For the first byte of an element: at how many tests it was that, and its bytes.
    unsigned elementTests = 0;
    unsigned elementBytes = 0;
    Signature element = 0;
  };

  std::map<Signature, Feature> featuresBySignature(const Relation &relation) const;

  std::vector<Signature> weights_;
  bool repeats_ = false;
  std::vector<Cell> last_;
  std::vector<Observed> locations_;
  Signature condition_ = 0;
  std::map<VariableCell, std::vector<Diagrams::Integer>> integers_;
  std::map<VariableCell, Signature> registers_;
};

/// Proves an atomic loop by induction, and leaves both in any state in which it may end. `round`
/// runs both to the next test. Where that throws Undecided, it is run for each answer.
///
/// It finds a Relation that holds now, and that one round from any state within it keeps, by
/// dropping what does not hold. So it holds at every test, and both leave the loop together. The
/// schedule's loop is proved to end, so the machine's does.
void proveLoop(const LoopTest &test, Relation relation, llvm::function_ref<void()> round);

} // namespace atomc::audit::exact
