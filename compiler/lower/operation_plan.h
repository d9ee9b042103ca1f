#pragma once

#include "eval/operation_run.h"
#include "lower/status.h"

#include <map>
#include <set>

/// An operation becomes tasks, one for each value that a test or the result needs. A task belongs
/// to a part, which has one arithmetic. Tasks in a row that share a context are a stage, which is
/// one function. Stages pass their values as bytes, in slots of one array.
namespace atomc::lower {

/// An index into OperationPlan::tasks.
using TaskId = unsigned;

struct OperationPart {
  enum class Kind {
    /// The first part. It has no elements.
    Scalars,
    Ring,
    /// Its elements are points.
    Group,
    /// Its elements are those of the curve's field.
    Field,
  };

  Kind kind = Kind::Scalars;
  /// Of a ring: its modulus if that is built in, and the most bits that it has.
  std::optional<mpz_class> modulus;
  unsigned modulusBits = 0;
  /// The callee that it is made for, unless it suits any.
  std::optional<unsigned> callee;
  /// Whether it is under --protect power.
  bool protects = false;
  /// Whether its points should get random coordinates.
  bool randomizes = false;
  /// Whether a call has the generator built in.
  bool fixedBase = false;
  /// The call with the longest exponent, if it has any.
  std::optional<ir::VariableId> call;
};

struct Task {
  enum class Kind {
    // Those of the first part.
    /// A scalar, or a condition on scalars or on points.
    Scalar,
    /// A point or a choice of elements, whose bytes take no arithmetic of their own.
    Bytes,
    /// A scalar less `least`, as bytes for another part or for the caller.
    Number,
    /// Those of the call `node`, one after another.
    Exponents,
    /// Gives `status` unless the condition holds.
    Test,

    /// Sets up the context for the modulus `node`.
    Setup,
    /// An operator on elements, or a test of two residues.
    Element,
    Call,
    /// Copies a point of the caller's, and tests it.
    Input,
    /// The condition that the point of this GroupOrder is on the twist.
    Twist,
    /// Tests a point of the result where the caller has it, at `least`.
    Release,
  };

  Kind kind = Kind::Scalar;
  ir::VariableId node = 0;
  std::vector<TaskId> inputs;
  /// The length of its slot. A number is big-endian, a condition is one byte, and a point is X and
  /// any Y.
  unsigned bytes = 0;
  /// Whether a point ends with the condition that it is at infinity. Its coordinates then mean
  /// nothing.
  bool flagged = false;
  mpz_class least;
  /// A Number gives this if it does not fit.
  Status status = Status::Ok;
  /// The caller's inputs that it reads.
  std::set<unsigned> buffers;
  /// In a ring: the modulus, and its Setup unless it is built in.
  std::optional<ir::VariableId> modulus;
  std::optional<TaskId> setup;

  unsigned part = 0;
  unsigned stage = 0;
  /// Where its slot starts, if it has one.
  std::optional<unsigned> slot;
};

struct OperationStage {
  unsigned part = 0;
  std::optional<TaskId> setup;
  std::vector<TaskId> tasks;
  /// The slots that no later stage reads.
  std::vector<TaskId> spent;
};

class OperationPlan : public eval::SizedOperation {
public:
  /// What a value depends on. A random value counts as a key does.
  struct Sources {
    bool data = false;
    bool key = false;
    bool random = false;

    bool isPublic() const { return !data && !key && !random; }
    bool isUnknown() const { return key || random; }
  };

  /// Where an input's field is.
  struct Place {
    unsigned buffer = 0;
    unsigned offset = 0;
  };

  /// Throws Error if there is no code for the operation at these sizes.
  OperationPlan(const ir::Schedule &operation, unsigned operandSize,
                std::optional<curves::Curve> onCurve, bool underPower);

  const ir::Operation &operation() const { return *schedule.operation; }
  const eval::ScalarRange &rangeOf(ir::VariableId id) const { return sizes.ranges[id]; }
  bool isConstant(ir::VariableId id) const {
    return !schedule.valueOf(id).isElement() && rangeOf(id).isSingle();
  }
  bool isCondition(ir::VariableId id) const;
  /// The node that has this one's value, past each `randomize` and each choice that is settled.
  ir::VariableId resolve(ir::VariableId id) const;
  /// For `a >> count << count`: a and the count.
  std::optional<std::pair<ir::VariableId, unsigned>> clearedBitsOf(ir::VariableId id) const;
  /// The task that gives a node. For a Lift, it is that of the residue.
  TaskId taskOf(ir::VariableId id) const { return taskOfNode_.at(resolve(id)); }
  Place placeOf(ir::ParameterId parameter) const;
  unsigned bytesOf(const ir::Buffer &buffer) const;
  using SizedOperation::bytesOf;
  unsigned coordinateBytes() const { return curve.value().field.bytes(); }
  unsigned bytesOfExponent(ir::VariableId call) const { return (sizes.callLengths[call] + 7) / 8; }
  bool hasFixedBase(ir::VariableId call) const;
  /// Whether an Invert of a residue raises it to a public power, since a GCD would show it.
  bool invertsByPower(ir::VariableId id) const;
  /// Whether its own nodes, or its callees, draw random values.
  bool blinds() const;

  bool protects;
  /// By node.
  std::vector<Sources> sources;
  std::vector<Task> tasks;
  std::vector<OperationPart> parts;
  /// In order. Those from `firstRelease` on run when the result is written.
  std::vector<OperationStage> stages;
  unsigned firstRelease = 0;
  /// For each field of the result, unless that is a `bool`.
  std::vector<TaskId> outputs;
  /// Of the array of slots.
  unsigned slotBytes = 0;

private:
  void settleConditions();
  void findSources();
  TaskId add(Task task);
  /// Makes the task read a node.
  void read(Task &task, ir::VariableId id);
  TaskId need(ir::VariableId id);
  Task describe(ir::VariableId id);
  void describeElement(Task &task);
  void describeCall(Task &task);
  void enterRing(Task &task, ir::VariableId modulus);
  TaskId addNumber(ir::VariableId id, unsigned bytes, const mpz_class &least = 0,
                   Status status = Status::Ok);
  void addTest(const ir::Condition &test, Status status);
  void addOutput(const ir::Field &field, unsigned offset);

  bool needsProtection(const Task &task) const;
  bool randomizesBase(ir::VariableId call) const;
  unsigned partFor(OperationPart wanted);
  void assignParts();
  bool shareStage(TaskId one, TaskId other) const;
  void place(TaskId id, std::vector<bool> &placed);
  void assignSlots();

  std::map<ir::VariableId, TaskId> taskOfNode_;
  /// By modulus.
  std::map<ir::VariableId, TaskId> setups_;
  /// What the stages must do, in order.
  std::vector<TaskId> goals_;
};

} // namespace atomc::lower
