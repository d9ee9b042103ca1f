// Which tasks an operation needs.

#include "lower/operation_plan.h"

#include "ir/call_graph.h"
#include "ir/randomness.h"
#include "ir/straight_line.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/prime.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::lower {
namespace {

unsigned bytesToHold(const eval::ScalarRange &range) {
  return (range.length() + 7) / 8;
}

} // namespace

OperationPlan::OperationPlan(const ir::Schedule &operation, unsigned operandSize,
                             std::optional<curves::Curve> onCurve, bool underPower)
    : SizedOperation(operation, operandSize, std::move(onCurve)), protects(underPower) {
  settleConditions();
  findSources();
  const ir::Operation &header = this->operation();
  for (const ir::Condition &assumption : header.assumptions)
    if (isConstant(assumption.holds) && rangeOf(assumption.holds).low == 0)
      throw Error(assumption.where,
                  quote(assumption.where.text()) + " does not hold " +
                      (curve ? "on the curve " + quote(curve->name) : "at this size"),
                  std::string("the proof assumes it, so choose another ") +
                      (curve ? "--curve" : "size with --bits"));

  for (const ir::Buffer &input : header.inputs)
    for (const ir::Field &field : input.fields)
      if (field.encoding == ir::Field::Encoding::Point)
        goals_.push_back(need(field.value.value()));
  for (const ir::Test &test : header.tests)
    addTest(test, test.kind == ir::Test::Kind::Check     ? Status::CheckFailed
                  : test.kind == ir::Test::Kind::Failure ? Status::GaveUp
                  : sources[test.holds].key              ? Status::BadExponent
                                                         : Status::BadBase);
  unsigned offset = 0;
  for (const ir::Field &field : header.output.fields) {
    addOutput(field, offset);
    offset += field.bytes ? bytesOf(field) : 0;
  }

  assignParts();
  std::vector<bool> placed(tasks.size());
  for (const TaskId goal : goals_)
    place(goal, placed);
  firstRelease = stages.size();
  for (TaskId id = 0; id < tasks.size(); ++id)
    if (tasks[id].kind == Task::Kind::Release)
      place(id, placed);
  assignSlots();
}

bool OperationPlan::isCondition(ir::VariableId id) const {
  using enum ir::Op;
  return llvm::is_contained({Less, Equal, And, Or, Not, IsPrime}, schedule.valueOf(id).op);
}

void OperationPlan::settleConditions() {
  for (ir::VariableId id = 0; id < schedule.variables.size(); ++id) {
    if (!isCondition(id) || isConstant(id))
      continue;
    const ir::Expr &node = schedule.valueOf(id);
    const eval::ScalarRange &left = rangeOf(node.input(0));
    const eval::ScalarRange &right = rangeOf(node.operands.back().variable);
    eval::ScalarRange &range = sizes.ranges[id];
    if (node.op == ir::Op::IsPrime && left.isSingle())
      range = eval::ScalarRange::of(passesAsPrime(left.low) ? 1 : 0);
    else if (node.op == ir::Op::Less)
      range = {left.high < right.low ? 1 : 0, left.low < right.high ? 1 : 0};
    else if (node.op == ir::Op::Not)
      range = {1 - left.high, 1 - left.low};
    else if (node.op == ir::Op::And)
      range = left * right;
    else if (node.op == ir::Op::Or)
      range = {std::max(left.low, right.low), std::max(left.high, right.high)};
  }
}

void OperationPlan::findSources() {
  sources.resize(schedule.variables.size());
  for (ir::VariableId id = 0; id < sources.size(); ++id) {
    const ir::Expr &node = schedule.valueOf(id);
    Sources &own = sources[id];
    if (isConstant(id))
      continue;
    if (resolve(id) != id) {
      own = sources[resolve(id)];
      continue;
    }
    if (ir::readsParameter(node)) {
      const ir::Buffer::Secrecy secrecy = operation().inputs[placeOf(node.index).buffer].secrecy;
      own = {secrecy == ir::Buffer::Secrecy::Data, secrecy == ir::Buffer::Secrecy::Key};
    }
    own.random = ir::drawsRandom(node);
    for (const ir::Expr &operand : node.operands) {
      const Sources &other = sources[operand.variable];
      own = {own.data || other.data, own.key || other.key, own.random || other.random};
    }
  }
}

ir::VariableId OperationPlan::resolve(ir::VariableId id) const {
  const ir::Expr &node = schedule.valueOf(id);
  if (node.op == ir::Op::Randomize)
    return resolve(node.input(0));
  if (node.op == ir::Op::Select && isConstant(node.input(0)))
    return resolve(node.input(rangeOf(node.input(0)).low != 0 ? 1 : 2));
  return id;
}

std::optional<std::pair<ir::VariableId, unsigned>>
OperationPlan::clearedBitsOf(ir::VariableId id) const {
  const ir::Expr &node = schedule.valueOf(id);
  if (node.op != ir::Op::Multiply || node.isElement())
    return std::nullopt;
  const ir::Expr &quotient = schedule.valueOf(node.input(0));
  const eval::ScalarRange &factor = rangeOf(node.input(1));
  if (quotient.op != ir::Op::Divide || quotient.input(1) != node.input(1) || !factor.isSingle() ||
      mpz_popcount(factor.low.get_mpz_t()) != 1 || rangeOf(quotient.input(0)).low < 0)
    return std::nullopt;
  return std::pair(quotient.input(0), bitLength(factor.low) - 1);
}

OperationPlan::Place OperationPlan::placeOf(ir::ParameterId parameter) const {
  Place place;
  for (; parameter >= operation().inputs[place.buffer].fields.size(); ++place.buffer)
    parameter -= operation().inputs[place.buffer].fields.size();
  for (unsigned earlier = 0; earlier < parameter; ++earlier)
    place.offset += bytesOf(operation().inputs[place.buffer].fields[earlier]);
  return place;
}

unsigned OperationPlan::bytesOf(const ir::Buffer &buffer) const {
  unsigned bytes = 0;
  for (const ir::Field &field : buffer.fields)
    bytes += field.bytes ? bytesOf(field) : 0;
  return bytes;
}

/// Under --protect power, only the generator can seed the fresh forms of a built-in base.
bool OperationPlan::hasFixedBase(ir::VariableId call) const {
  const bool hasPublicExponents =
      llvm::all_of(ir::exponentsOf(schedule.valueOf(call)),
                   [&](ir::VariableId exponent) { return sources[exponent].isPublic(); });
  return schedule.valueOf(resolve(schedule.valueOf(call).input(0))).op == ir::Op::Generator &&
         (!protects || ir::takesGenerator(schedule) ||
          (hasPublicExponents && !sources[call].isUnknown()));
}

bool OperationPlan::invertsByPower(ir::VariableId id) const {
  const ir::VariableId modulus = ir::modulusOf(schedule, id).value();
  return protects && !sources[id].isPublic() && isConstant(modulus) &&
         passesAsPrime(rangeOf(modulus).low);
}

bool OperationPlan::blinds() const {
  return ir::isRandomized(schedule);
}

TaskId OperationPlan::add(Task task) {
  tasks.push_back(std::move(task));
  return tasks.size() - 1;
}

/// An input is loaded again for each use, so that one fault does not reach both sides of a check.
void OperationPlan::read(Task &task, ir::VariableId id) {
  id = resolve(id);
  const ir::Expr &node = schedule.valueOf(id);
  if (isConstant(id))
    return;
  if (node.op == ir::Op::Scalar || node.op == ir::Op::Leftmost)
    task.buffers.insert(placeOf(node.index).buffer);
  else
    task.inputs.push_back(need(id));
}

TaskId OperationPlan::need(ir::VariableId id) {
  id = resolve(id);
  if (const auto found = taskOfNode_.find(id); found != taskOfNode_.end())
    return found->second;
  const ir::Expr &node = schedule.valueOf(id);
  const TaskId task = node.op == ir::Op::Lift ? need(node.input(0)) : add(describe(id));
  taskOfNode_[id] = task;
  return task;
}

Task OperationPlan::describe(ir::VariableId id) {
  const ir::Expr &node = schedule.valueOf(id);
  Task task{.node = id};
  if (node.isElement()) {
    describeElement(task);
    return task;
  }

  const eval::ScalarRange &range = rangeOf(id);
  task.least = std::min<mpz_class>(range.low, 0);
  task.bytes = bytesToHold({0, range.high - task.least});
  if (const auto cleared = clearedBitsOf(id)) {
    read(task, cleared->first);
    return task;
  }
  for (const ir::Expr &operand : node.operands)
    read(task, operand.variable);
  if (node.op == ir::Op::ModularInverse)
    read(task, schedule.valueOf(node.input(0)).input(1));
  if (node.op == ir::Op::GroupOrder) {
    task.kind = Task::Kind::Twist;
    task.bytes = 1;
  }
  if (node.op == ir::Op::Equal && node.operands[0].isElement())
    if (const std::optional<ir::VariableId> modulus = ir::modulusOf(schedule, node.input(0))) {
      task.kind = Task::Kind::Element;
      enterRing(task, *modulus);
    }
  return task;
}

void OperationPlan::describeElement(Task &task) {
  using enum ir::Op;
  const ir::Expr &node = schedule.valueOf(task.node);
  const std::optional<ir::VariableId> modulus = ir::modulusOf(schedule, task.node);
  if (node.op == PointAt && curve.value().form != curves::CurveForm::Montgomery)
    throw Error(node.where,
                "'point_at' is for Montgomery curves, and " + quote(curve->name) + " is " +
                    nameOf(curve->form),
                "choose another curve, as in --curve curve25519");
  task.kind = node.op == Base   ? Task::Kind::Input
              : node.op == Call ? Task::Kind::Call
              : llvm::is_contained({Constant, Generator, PointAt, Select}, node.op)
                  ? Task::Kind::Bytes
                  : Task::Kind::Element;
  if (modulus)
    task.bytes = bytesToHold(rangeOf(*modulus));

  if (node.op == Call) {
    describeCall(task);
  } else if (node.op == Base) {
    task.buffers = {placeOf(node.index).buffer};
  } else if (node.op == Residue && !isConstant(node.input(0))) {
    const eval::ScalarRange range = rangeOf(node.input(0));
    const mpz_class least = std::min<mpz_class>(range.low, 0);
    task.inputs = {addNumber(node.input(0),
                             std::max(task.bytes, bytesToHold({0, range.high - least})), least)};
  } else if (node.op != Residue && node.op != Random) {
    for (const ir::Expr &operand : node.operands)
      read(task, operand.variable);
  }

  if (modulus) {
    if (task.kind != Task::Kind::Bytes)
      enterRing(task, *modulus);
    return;
  }
  task.flagged = curve.value().form != curves::CurveForm::Edwards &&
                 (node.op == Select
                      ? tasks[taskOf(node.input(1))].flagged || tasks[taskOf(node.input(2))].flagged
                      : !llvm::is_contained({Base, Generator, PointAt}, node.op));
  task.bytes = (ir::hasOrdinate(schedule, task.node) ? 2 : 1) * coordinateBytes() + task.flagged;
}

void OperationPlan::describeCall(Task &task) {
  const ir::Expr &node = schedule.valueOf(task.node);
  const std::vector<ir::VariableId> bases = ir::basesOf(node);
  for (const ir::VariableId base : llvm::drop_begin(bases, hasFixedBase(task.node) ? 1 : 0))
    read(task, base);
  Task exponents{.kind = Task::Kind::Exponents,
                 .node = task.node,
                 .bytes = static_cast<unsigned>(bases.size()) * bytesOfExponent(task.node)};
  for (const ir::Expr &operand : node.operands)
    if (!operand.isElement())
      read(exponents, operand.variable);
  // The exponents come last.
  task.inputs.push_back(add(std::move(exponents)));
}

void OperationPlan::enterRing(Task &task, ir::VariableId modulus) {
  const eval::ScalarRange range = rangeOf(modulus);
  const SourceRange where = schedule.valueOf(task.node).where;
  if (range.high < 1 || (range.isSingle() && range.low % 2 == 0))
    throw Error(where, std::string("this modulus is ") + (range.high < 1 ? "not positive" : "even"),
                "the arithmetic needs an odd modulus; '%' takes any that is positive");
  if (range.length() > limits::modulusBits)
    throw Error(where,
                "this modulus may have " + std::to_string(range.length()) +
                    " bits, and the limit is " + std::to_string(limits::modulusBits),
                "use a smaller size");
  task.modulus = modulus;
  if (range.isSingle())
    return;
  if (!setups_.contains(modulus)) {
    const TaskId bytes = addNumber(modulus, bytesToHold(range));
    const TaskId setup =
        add({.kind = Task::Kind::Setup, .node = modulus, .inputs = {bytes}, .modulus = modulus});
    tasks[setup].setup = setups_[modulus] = setup;
  }
  task.setup = setups_.at(modulus);
}

TaskId OperationPlan::addNumber(ir::VariableId id, unsigned bytes, const mpz_class &least,
                                Status status) {
  Task task{
      .kind = Task::Kind::Number, .node = id, .bytes = bytes, .least = least, .status = status};
  read(task, id);
  return add(std::move(task));
}

void OperationPlan::addTest(const ir::Condition &test, Status status) {
  if (isConstant(test.holds) && rangeOf(test.holds).low != 0)
    return;
  if (isConstant(test.holds) && status != Status::Rejected)
    throw Error(test.where,
                "the function would never give a result " +
                    (curve ? "on the curve " + quote(curve->name) : "at this size") +
                    ", because of this test",
                "correct it, or choose another curve or size");
  Task task{.kind = Task::Kind::Test, .node = test.holds, .status = status};
  read(task, test.holds);
  goals_.push_back(add(std::move(task)));
}

void OperationPlan::addOutput(const ir::Field &field, unsigned offset) {
  const ir::VariableId value = field.value.value();
  if (field.encoding == ir::Field::Encoding::Truth)
    return addTest({value, field.where}, Status::Rejected);
  if (field.encoding == ir::Field::Encoding::Point) {
    outputs.push_back(need(value));
    add({.kind = Task::Kind::Release, .node = value, .least = offset});
  } else {
    const unsigned bytes = bytesOf(field);
    const eval::ScalarRange room = eval::ScalarRange::ofBits(8 * bytes);
    if (meet(rangeOf(value), room).isEmpty())
      throw Error(field.where,
                  "the value of " + quote(field.name) + " never fits its " +
                      countOf(bytes, "byte", "bytes"),
                  "make the field longer, or reduce the value with '%'");
    outputs.push_back(
        addNumber(value, bytes, 0, rangeOf(value).within(room) ? Status::Ok : Status::GaveUp));
  }
  goals_.push_back(outputs.back());
}

} // namespace atomc::lower
