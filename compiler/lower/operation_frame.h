#pragma once

#include "lower/cells.h"
#include "lower/definition.h"
#include "lower/first_failure.h"
#include "lower/operation_plan.h"
#include "lower/randomness.h"

namespace atomc::lower {

/// Byte strings at an offset in an object.
class ByteStrings {
public:
  ByteStrings(Integers &integers, const Options &options)
      : integers(integers), builder(integers.builder()), cells(integers, options) {}

  /// The byte at this index from the start.
  Address at(const Address &start, const Integer &index);
  void copy(const Address &to, const Address &from, unsigned length, bool reversed = false);
  void select(const Address &to, const Integer &condition, const Address &ifTrue,
              const Address &ifFalse, unsigned length);
  Integer differ(const Address &left, const Address &right, unsigned length);
  Address constant(const mpz_class &value, unsigned length);
  Integer loadCondition(const Address &byte);
  void storeCondition(const Address &byte, const Integer &condition);
  Argument size(unsigned bytes) const;

  Integers &integers;
  Builder &builder;
  Cells cells;
};

/// The function of one stage. It is passed its ring's context unless the modulus is built in, the
/// slots, the caller's buffers that it reads, and any random source. It gives a Status.
class StageFrame : public ByteStrings {
public:
  StageFrame(Definition &function, const OperationPlan &plan, unsigned index,
             const Options &options);

  /// Sets up that of a built-in modulus when it is first asked for.
  ObjectId context();
  Address slotOf(TaskId id) const { return {slots_, plan.tasks[id].slot.value()}; }
  /// The last byte of a point's slot.
  Address flagOf(TaskId point) const;
  Integer isInfinite(TaskId point);
  /// The bytes of a point: X and then Y.
  Address constantPoint(const curves::Point &point);
  void quote(ir::VariableId id);

  /// A buffer of the caller's, and its length if it may have any.
  struct Input {
    ObjectId bytes = 0;
    std::optional<ObjectId> length;
  };

  const OperationPlan &plan;
  const OperationStage &stage;
  const Options &options;
  std::map<unsigned, Input> inputs;
  std::optional<ObjectId> output;
  std::optional<ObjectId> source;
  FirstFailure status;

private:
  std::optional<ObjectId> context_;
  ObjectId slots_ = 0;
};

/// The caller's inputs that a stage reads.
std::set<unsigned> buffersOf(const OperationPlan &plan, const OperationStage &stage);
/// Adds the parameters for one of them.
StageFrame::Input addInput(Definition &function, const OperationPlan &plan, unsigned buffer);

// Each adds to the frame's status.
void lowerScalarStage(StageFrame &frame);
void lowerElementStage(StageFrame &frame);
/// `worker` is that of the callee, which has these options.
void lowerCallStage(StageFrame &frame, const std::string &worker, const Options &ofWorker);

} // namespace atomc::lower
