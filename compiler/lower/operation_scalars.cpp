// The stages of an operation's first part: scalars, conditions, and what takes only bytes.

#include "ir/straight_line.h"
#include "lower/operation_frame.h"
#include "lower/scalars.h"
#include "support/number.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::lower {
namespace {

class ScalarStage {
public:
  explicit ScalarStage(StageFrame &frame)
      : frame_(frame), plan_(frame.plan), integers_(frame.integers),
        randomness_(frame.integers, frame.cells, frame.source),
        scalars_(frame.integers, frame.cells, randomness_) {}

  void run() {
    std::map<TaskId, TaskId> lastReader;
    for (const TaskId id : frame_.stage.tasks)
      for (const TaskId input : plan_.tasks[id].inputs)
        lastReader[input] = id;
    for (const TaskId id : frame_.stage.tasks) {
      perform(id);
      std::erase_if(values_, [&](const auto &value) {
        return !lastReader.contains(value.first) || lastReader.at(value.first) == id;
      });
    }
    scalars_.clearExponents();
  }

private:
  using VariableId = ir::VariableId;

  const ir::Expr &nodeOf(VariableId id) const { return plan_.schedule.valueOf(id); }
  Integer both(const Integer &left, const Integer &right) {
    return integers_.apply(Op::And, left, right, {0, 1});
  }

  /// Whether it depends on a key, and nothing random hides that.
  bool isBareKey(VariableId id) const { return plan_.sources[id].key && !plan_.sources[id].random; }

  void perform(TaskId id) {
    const Task &task = plan_.tasks[id];
    frame_.quote(task.node);
    if (task.kind == Task::Kind::Test)
      return frame_.status.add(task.status, integers_.invert(truthOf(task.node)));
    if (task.kind == Task::Kind::Bytes)
      return makeBytes(id);
    if (task.kind == Task::Kind::Exponents)
      return storeExponents(id);
    if (task.kind == Task::Kind::Number)
      return storeNumber(id, scalarOf(task.node));
    if (plan_.isCondition(task.node)) {
      const Integer holds = conditions_[id] = decide(nodeOf(task.node));
      if (task.slot)
        frame_.storeCondition(frame_.slotOf(id), holds);
      return;
    }
    const Scalar value = values_[id] = compute(task.node);
    if (isBareKey(task.node))
      scalars_.treatAsKey(value);
    if (task.slot)
      storeNumber(id, value);
  }

  void store(const Address &bytes, unsigned length, const Scalar &value) {
    scalars_.store(bytes, length, value, integers_.constant(0));
  }

  void storeNumber(TaskId id, Scalar value) {
    const Task &task = plan_.tasks[id];
    if (task.least != 0)
      value = scalars_.apply(ir::Op::Add, value, scalars_.constant(-task.least));
    if (task.status != Status::Ok) {
      const Scalar most = scalars_.constant(eval::ScalarRange::ofBits(8 * task.bytes).high);
      frame_.status.add(task.status, scalars_.less(value, scalars_.constant(0)));
      frame_.status.add(task.status, scalars_.less(most, value));
    }
    store(frame_.slotOf(id), task.bytes, value);
  }

  void storeExponents(TaskId id) {
    const VariableId call = plan_.tasks[id].node;
    Address bytes = frame_.slotOf(id);
    for (const VariableId each : ir::exponentsOf(nodeOf(call))) {
      Scalar exponent = scalarOf(each);
      if (nodeOf(call).setsTopBit())
        exponent = scalars_.withTopBit(exponent, plan_.sizes.callLengths[call],
                                       scalarOf(nodeOf(call).input(2)));
      store(bytes, plan_.bytesOfExponent(call), exponent);
      bytes.offset += plan_.bytesOfExponent(call);
    }
  }

  /// The value of a node from its bytes. Kernels load what depends on a key.
  Scalar load(VariableId id, const Address &bytes, unsigned length, const mpz_class &least = 0) {
    Integer never;
    Scalar value = plan_.sources[id].key
                       ? scalars_.loadExponent(bytes.object, 8 * length, &never, bytes.offset)
                       : scalars_.load(bytes.object, 8 * length, nullptr, bytes.offset);
    value.range = meet(value.range, plan_.rangeOf(id) - eval::ScalarRange::of(least));
    return least == 0 ? value : scalars_.apply(ir::Op::Subtract, value, scalars_.constant(-least));
  }

  Scalar loadInput(VariableId id) {
    const ir::Expr &node = nodeOf(id);
    const OperationPlan::Place place = plan_.placeOf(node.index);
    const StageFrame::Input &input = frame_.inputs.at(place.buffer);
    if (node.op == ir::Op::Leftmost) {
      const unsigned bits = plan_.rangeOf(id).length();
      const unsigned length = (bits + 7) / 8;
      const auto [buffer, isNew] = leftmost_.try_emplace(length);
      if (isNew)
        buffer->second = frame_.builder.add({.name = "leftmost", .bits = 8, .count = length});
      frame_.builder.callRuntime("scalar_leftmost",
                                 {pointerTo({buffer->second}), frame_.size(length),
                                  pointerTo({input.bytes}), pointerTo({input.length.value()}),
                                  frame_.size(8 * length - bits)});
      return load(id, {buffer->second}, length);
    }
    const ir::Field &field = plan_.fieldOf(node.index);
    const Address bytes{input.bytes, place.offset};
    return field.encoding == ir::Field::Encoding::LittleEndian
               ? scalars_.loadLittleEndian(bytes, plan_.bytesOf(field))
               : load(id, bytes, plan_.bytesOf(field));
  }

  Scalar scalarOf(VariableId id) {
    id = plan_.resolve(id);
    const ir::Expr &node = nodeOf(id);
    if (plan_.isConstant(id))
      return scalars_.constant(plan_.rangeOf(id).low);
    if (node.op == ir::Op::Scalar || node.op == ir::Op::Leftmost)
      return loadInput(id);
    if (plan_.isCondition(id))
      return scalars_.either(choosing(id), 1, 0);
    const TaskId task = plan_.taskOf(id);
    if (node.op == ir::Op::GroupOrder)
      return scalars_.either(frame_.loadCondition(frame_.slotOf(task)), plan_.constants.twistPoints,
                             plan_.curve.value().pointCount());
    if (const auto found = values_.find(task); found != values_.end())
      return found->second;
    return load(id, frame_.slotOf(task), plan_.tasks[task].bytes, plan_.tasks[task].least);
  }

  Integer truthOf(VariableId id) {
    id = plan_.resolve(id);
    if (plan_.isConstant(id))
      return integers_.constant(plan_.rangeOf(id).low != 0);
    if (!plan_.isCondition(id))
      return scalars_.differ(scalarOf(id), scalars_.constant(0));
    const TaskId task = plan_.taskOf(id);
    const auto found = conditions_.find(task);
    return found != conditions_.end() ? found->second : frame_.loadCondition(frame_.slotOf(task));
  }

  /// A condition that chooses a value, and so shows in whole masks.
  Integer choosing(VariableId id) {
    if (plan_.protects && plan_.sources[id].isUnknown())
      throw Error(nodeOf(id).where, "a power trace would show the outcome of this comparison",
                  "use it only in 'requires', 'check' or 'fail if', or use --protect flow");
    return truthOf(id);
  }

  bool isKeyInput(VariableId id) const {
    return nodeOf(id).op == ir::Op::Scalar && plan_.sources[id].key &&
           plan_.fieldOf(nodeOf(id).index).encoding != ir::Field::Encoding::LittleEndian;
  }

  /// A kernel compares the key where it lies, and shows only its words' weights and the outcome.
  Integer isAtLeast(VariableId key, const mpz_class &bound) {
    const unsigned length = plan_.bytesOf(plan_.fieldOf(nodeOf(key).index));
    if (bound <= 0 || bitLength(bound) > 8 * length)
      return integers_.constant(bound <= 0);
    const OperationPlan::Place place = plan_.placeOf(nodeOf(key).index);
    const Argument bytes = pointerTo({frame_.inputs.at(place.buffer).bytes, place.offset});
    Builder &builder = frame_.builder;
    const Argument code = pointerTo({builder.add({.name = "condition_code", .bits = 8})});
    if (bound == 1)
      builder.callRuntime("reaches", {code, bytes, frame_.size(length), frame_.size(1)});
    else
      builder.callRuntime("at_least", {code, bytes, frame_.size(length),
                                       pointerTo(frame_.constant(bound, length))});
    return integers_.fromMask(builder.callRuntimeForMask("reveal", {code}));
  }

  Integer decide(const ir::Expr &node) {
    if (node.op == ir::Op::Not)
      return integers_.invert(truthOf(node.input(0)));
    if (node.op == ir::Op::And || node.op == ir::Op::Or) {
      const Integer left = truthOf(node.input(0));
      return integers_.apply(node.op == ir::Op::And ? Op::And : Op::Or, left,
                             truthOf(node.input(1)), {0, 1});
    }
    if (node.operands[0].isElement())
      return arePointsEqual(node.input(0), node.input(1));
    if (node.op == ir::Op::Less && frame_.builder.machine().usesCodes()) {
      const VariableId less = plan_.resolve(node.input(0));
      const VariableId greater = plan_.resolve(node.input(1));
      if (isKeyInput(greater) && plan_.isConstant(less))
        return isAtLeast(greater, plan_.rangeOf(less).low + 1);
      if (isKeyInput(less) && plan_.isConstant(greater))
        return integers_.invert(isAtLeast(less, plan_.rangeOf(greater).low));
    }
    const Scalar left = scalarOf(node.input(0));
    const Scalar right = scalarOf(node.input(1));
    return node.op == ir::Op::Less ? scalars_.less(left, right)
                                   : integers_.invert(scalars_.differ(left, right));
  }

  Integer arePointsEqual(VariableId one, VariableId other) {
    const TaskId left = plan_.taskOf(one);
    const TaskId right = plan_.taskOf(other);
    const bool haveY =
        ir::hasOrdinate(plan_.schedule, one) && ir::hasOrdinate(plan_.schedule, other);
    const Integer same = integers_.invert(frame_.differ(frame_.slotOf(left), frame_.slotOf(right),
                                                        (haveY ? 2 : 1) * plan_.coordinateBytes()));
    const Integer infinite = frame_.isInfinite(right);
    const Integer bothFinite = both(same, integers_.invert(infinite));
    return integers_.select(frame_.isInfinite(left), infinite, bothFinite);
  }

  Scalar compute(VariableId id) {
    const ir::Expr &node = nodeOf(id);
    if (const auto cleared = plan_.clearedBitsOf(id))
      return scalars_.withoutLowBits(scalarOf(cleared->first), cleared->second);
    if (node.op == ir::Op::Coordinate) {
      const TaskId point = plan_.taskOf(node.input(0));
      frame_.status.add(Status::Infinity, frame_.isInfinite(point));
      Address bytes = frame_.slotOf(point);
      bytes.offset += node.index * plan_.coordinateBytes();
      return load(id, bytes, plan_.coordinateBytes());
    }
    if (node.op == ir::Op::Select) {
      const Integer condition = choosing(node.input(0));
      const Scalar ifTrue = scalarOf(node.input(1));
      return scalars_.select(condition, ifTrue, scalarOf(node.input(2)));
    }
    if (node.op == ir::Op::ModularInverse) {
      const Scalar modulus = scalarOf(nodeOf(node.input(0)).input(1));
      // A unit that was folded is 1.
      const auto unit = units_.find(node.input(0));
      if (unit == units_.end())
        return scalars_.apply(ir::Op::Modulo, scalarOf(node.input(0)), modulus);
      Scalar inverse = scalars_.inverse(unit->second, modulus);
      frame_.status.add(Status::BadRandom, randomness_.hasFailed());
      return inverse;
    }
    if (node.op == ir::Op::Random || node.op == ir::Op::Hedged || node.op == ir::Op::Coprime)
      return draw(id);
    for (const unsigned side : {0, 1})
      if (node.op == ir::Op::Multiply && plan_.protects && isBareKey(node.input(side)) &&
          plan_.sources[node.input(1 - side)].random) {
        const Scalar key = scalarOf(node.input(side));
        Scalar product = scalars_.multiplyKey(key, scalarOf(node.input(1 - side)));
        frame_.status.add(Status::BadRandom, randomness_.hasFailed());
        return product;
      }
    const Scalar left = scalarOf(node.input(0));
    return scalars_.apply(node.op, left, scalarOf(node.input(1)));
  }

  Scalar draw(VariableId id) {
    const ir::Expr &node = nodeOf(id);
    if (node.op == ir::Op::Coprime) {
      const Scalars::Unit unit = units_[id] =
          scalars_.randomUnit(plan_.rangeOf(node.input(0)).length(), scalarOf(node.input(1)));
      frame_.status.add(Status::BadRandom, randomness_.hasFailed());
      frame_.status.add(Status::BadRandom, unit.missing);
      return unit.value;
    }
    std::optional<Scalars::Hedge> hedge;
    if (node.op == ir::Op::Hedged) {
      hedge = {.label = plan_.schedule.name + ' ' + std::to_string(id) + ' ' +
                        toHex(plan_.rangeOf(id).high) +
                        (plan_.curve ? ' ' + plan_.curve->describe() : "")};
      for (const ir::Expr &operand : llvm::drop_begin(node.operands))
        (plan_.sources[operand.variable].isUnknown() ? hedge->keys : hedge->others)
            .push_back(scalarOf(operand.variable));
    }
    Scalar value = scalars_.random(scalarOf(node.input(0)), hedge);
    frame_.status.add(Status::BadRandom, randomness_.hasFailed());
    return value;
  }

  void makeBytes(TaskId id) {
    const Task &task = plan_.tasks[id];
    const ir::Expr &node = nodeOf(task.node);
    const Address bytes = frame_.slotOf(id);
    const unsigned length = task.bytes - task.flagged;
    Integer infinite = integers_.constant(node.op == ir::Op::Constant);
    if (node.op == ir::Op::Select) {
      const Integer condition = choosing(node.input(0));
      const TaskId ifTrue = plan_.taskOf(node.input(1));
      const TaskId ifFalse = plan_.taskOf(node.input(2));
      frame_.select(bytes, condition, frame_.slotOf(ifTrue), frame_.slotOf(ifFalse), length);
      const Integer first = frame_.isInfinite(ifTrue);
      infinite = integers_.select(condition, first, frame_.isInfinite(ifFalse));
    } else if (node.op == ir::Op::PointAt) {
      const Scalar x = scalarOf(node.input(0));
      store(bytes, length,
            scalars_.apply(ir::Op::Modulo, x,
                           scalars_.constant(plan_.curve.value().field.modulus())));
    } else {
      const curves::Curve &curve = plan_.curve.value();
      frame_.copy(
          bytes,
          frame_.constantPoint(node.op == ir::Op::Generator ? curve.generator : curve.neutral()),
          length);
    }
    if (task.flagged)
      frame_.storeCondition(frame_.flagOf(id), infinite);
  }

  StageFrame &frame_;
  const OperationPlan &plan_;
  Integers &integers_;
  Randomness randomness_;
  Scalars scalars_;
  std::map<TaskId, Scalar> values_;
  std::map<TaskId, Integer> conditions_;
  std::map<VariableId, Scalars::Unit> units_;
  /// A buffer for each length.
  std::map<unsigned, ObjectId> leftmost_;
};

} // namespace

void lowerScalarStage(StageFrame &frame) {
  ScalarStage(frame).run();
}

} // namespace atomc::lower
