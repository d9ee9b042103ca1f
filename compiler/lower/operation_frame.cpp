#include "lower/operation_frame.h"

#include "lower/scalars.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/StringRef.h>

namespace atomc::lower {

Address ByteStrings::at(const Address &start, const Integer &index) {
  Address byte = cells.addressOf(start.object, index);
  byte.offset += start.offset;
  return byte;
}

void ByteStrings::copy(const Address &to, const Address &from, unsigned length, bool reversed) {
  const Bounds all{0, length - 1};
  integers.forEach(all, [&](const Integer &index) {
    const Integer other =
        reversed ? integers.apply(Op::Subtract, integers.constant(all.high), index, all) : index;
    builder.store(at(to, index), builder.load(at(from, other)));
  });
}

void ByteStrings::select(const Address &to, const Integer &condition, const Address &ifTrue,
                         const Address &ifFalse, unsigned length) {
  integers.forEach({0, length - 1}, [&](const Integer &index) {
    const Word first = builder.load(at(ifTrue, index));
    const Word second = builder.load(at(ifFalse, index));
    builder.store(at(to, index), builder.barrier(integers.selectWord(condition, first, second)));
  });
}

Integer ByteStrings::differ(const Address &left, const Address &right, unsigned length) {
  const Address bits{builder.addScalar("differences", 8)};
  builder.store(bits, constantWord(8, 0));
  integers.forEach({0, length - 1}, [&](const Integer &index) {
    const Word first = builder.load(at(left, index));
    const Word difference = builder.binary(Op::Xor, first, builder.load(at(right, index)));
    builder.store(bits, builder.barrier(builder.binary(Op::Or, builder.load(bits), difference)));
  });
  return integers.isNonZero(integers.fromWord(builder.load(bits), {0, 255}, true));
}

Address ByteStrings::constant(const mpz_class &value, unsigned length) {
  return {addConstantBytes(integers, cells, value, length)};
}

Integer ByteStrings::loadCondition(const Address &byte) {
  return integers.fromWord(builder.barrier(builder.binary(Op::And, builder.load(byte), 1)), {0, 1},
                           true);
}

void ByteStrings::storeCondition(const Address &byte, const Integer &condition) {
  builder.store(byte, integers.toWord(condition, 8));
}

Argument ByteStrings::size(unsigned bytes) const {
  return {Argument::Kind::Size, {}, integers.constant(bytes).word};
}

StageFrame::StageFrame(Definition &function, const OperationPlan &plan, unsigned index,
                       const Options &options)
    : ByteStrings(function.integers(), options), plan(plan), stage(plan.stages[index]),
      options(options), status(integers) {
  using enum FormalParameter::Role;
  if (stage.setup)
    context_ =
        function.add({llvm::is_contained(stage.tasks, *stage.setup) ? NewContext : Context, "ctx"});
  slots_ = function.add({Result, "slots"});
  for (const unsigned buffer : buffersOf(plan, stage))
    inputs[buffer] = addInput(function, plan, buffer);
  if (index >= plan.firstRelease)
    output = function.add({Operand, "output"});
  if (ir::takesGenerator(plan.schedule))
    source = function.addSource();
}

ObjectId StageFrame::context() {
  if (!context_) {
    context_ = builder.add({.name = "ctx", .cell = Object::Cell::Context});
    builder.callRuntime("setup_fixed", {pointerTo({*context_})});
  }
  return *context_;
}

Address StageFrame::flagOf(TaskId point) const {
  return {slots_, slotOf(point).offset + plan.tasks[point].bytes - 1};
}

Integer StageFrame::isInfinite(TaskId point) {
  return plan.tasks[point].flagged ? loadCondition(flagOf(point)) : integers.constant(0);
}

Address StageFrame::constantPoint(const curves::Point &point) {
  const unsigned length = plan.coordinateBytes();
  return constant((point.x << mp_bitcnt_t{8} * length) + point.y, 2 * length);
}

void StageFrame::quote(ir::VariableId id) {
  // Traces and fault campaigns find an instruction's line by this form.
  const SourceRange &where = plan.schedule.valueOf(id).where;
  if (const unsigned line = where.line(); line != 0)
    builder.comment(std::to_string(line) + ": " +
                    llvm::StringRef(where.file->lineText(line)).trim().str());
}

std::set<unsigned> buffersOf(const OperationPlan &plan, const OperationStage &stage) {
  std::set<unsigned> buffers;
  for (const TaskId id : stage.tasks)
    buffers.insert(plan.tasks[id].buffers.begin(), plan.tasks[id].buffers.end());
  return buffers;
}

/// A user's name might be that of anything else in the C file.
StageFrame::Input addInput(Definition &function, const OperationPlan &plan, unsigned buffer) {
  const std::string name = "input" + std::to_string(buffer + 1);
  StageFrame::Input input{function.add({FormalParameter::Role::Operand, name})};
  if (plan.operation().inputs[buffer].fields.front().encoding == ir::Field::Encoding::AnyLength)
    input.length = function.add({FormalParameter::Role::Length, name + "_length"});
  return input;
}

} // namespace atomc::lower
