// The stage of an operation that calls a schedule.

#include "ir/straight_line.h"
#include "lower/operation_frame.h"
#include "support/wording.h"

namespace atomc::lower {
namespace {

/// Infinity has no bytes, so the generator stands in for it. Gives the condition that it does.
Integer replaceInfinity(StageFrame &frame, TaskId base, Address &bytes) {
  const Integer infinite = frame.isInfinite(base);
  // Any bytes that a slot holds are then a point.
  if (infinite.word.is(0) || frame.options.pointFormat.takesTwist)
    return infinite;
  const unsigned length = frame.options.baseBytes();
  const Address generator = frame.constantPoint(frame.plan.curve.value().generator);
  frame.select(generator, infinite, generator, bytes, length);
  bytes = generator;
  return infinite;
}

/// Beside other bases, the point that stands in for infinity gets the exponent 0.
void clearExponentIf(StageFrame &frame, ir::VariableId call, unsigned pair, const Address &exponent,
                     const Integer &infinite) {
  const OperationPlan &plan = frame.plan;
  const ir::Expr &node = plan.schedule.valueOf(call);
  const ir::Schedule &callee = ir::calleeOf(plan.schedule, call);
  const ir::Parameter &parameter = callee.parameters[ir::exponentOfPair(pair)];
  if (!parameter.secret && !plan.sources[node.input(ir::baseOfPair(pair))].isPublic())
    throw Error(node.where,
                quote(callee.name) + " would show whether the base of its public exponent " +
                    quote(parameter.name) + " is the point at infinity",
                "pass an input or the generator there, or mark that exponent 'secret'");
  const unsigned length = plan.bytesOfExponent(call);
  frame.select(exponent, infinite, frame.constant(0, length), exponent, length);
}

} // namespace

void lowerCallStage(StageFrame &frame, const std::string &worker, const Options &ofWorker) {
  const OperationPlan &plan = frame.plan;
  Integers &integers = frame.integers;
  const TaskId id = frame.stage.tasks.front();
  const Task &task = plan.tasks[id];
  frame.quote(task.node);

  std::vector arguments{pointerTo({frame.context()}), pointerTo(frame.slotOf(id))};
  const std::vector<ir::VariableId> bases = ir::basesOf(plan.schedule.valueOf(task.node));
  Address exponent = frame.slotOf(task.inputs.back());
  Integer infinite = integers.constant(0);
  for (unsigned pair = 0; pair < bases.size(); ++pair) {
    if (pair != 0 || !ofWorker.fixedBase) {
      const TaskId base = plan.taskOf(bases[pair]);
      Address bytes = frame.slotOf(base);
      const Integer replaced = replaceInfinity(frame, base, bytes);
      if (bases.size() == 1)
        infinite = replaced;
      else if (!replaced.word.is(0))
        clearExponentIf(frame, task.node, pair, exponent, replaced);
      arguments.push_back(pointerTo(bytes));
    }
    arguments.push_back(pointerTo(exponent));
    exponent.offset += plan.bytesOfExponent(task.node);
  }
  if (ofWorker.randomized)
    arguments.push_back(pointerTo({frame.source.value()}));

  const Word word = frame.builder.call(worker, std::move(arguments), frame.options.statusBits());
  const Integer status = integers.fromWord(frame.builder.barrier(word), FirstFailure::bounds, true);
  const auto is = [&](Status which) {
    return integers.equal(status, integers.constant(static_cast<int>(which)));
  };
  // Such a callee blames its exponent for an exceptional case, and that is not the caller's key.
  if (const auto &points = ir::calleeOf(plan.schedule, task.node).points; points && points->margin)
    frame.status.add(Status::GaveUp, is(Status::BadExponent));
  if (!task.flagged)
    return frame.status.add(status);
  const Integer atInfinity = is(Status::Infinity);
  frame.status.add(integers.select(atInfinity, integers.constant(0), status));
  frame.storeCondition(frame.flagOf(id), integers.apply(Op::Or, infinite, atInfinity, {0, 1}));
}

} // namespace atomc::lower
