#include "eval/operation_run.h"

#include "curves/decompress.h"
#include "eval/interpreter.h"
#include "ir/integer_ops.h"
#include "ir/straight_line.h"
#include "ir/suited_curves.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/number.h"
#include "support/prime.h"

#include <llvm/ADT/STLExtras.h>

#include <stdexcept>

namespace atomc::eval {
namespace {

mpz_class leastResidue(const mpz_class &value, const mpz_class &modulus) {
  return ir::applyBinary(ir::Op::Modulo, value, modulus);
}

mpz_class inverseOfUnit(const mpz_class &unit, const mpz_class &modulus, SourceRange where) {
  mpz_class inverse;
  if (mpz_invert(inverse.get_mpz_t(), unit.get_mpz_t(), modulus.get_mpz_t()) == 0)
    throw Violation{where,
                    "this inverts " + toHex(unit) + ", which is no unit modulo " + toHex(modulus)};
  return inverse;
}

/// Takes an operation through its tests to its output.
class OperationRunner {
public:
  OperationRunner(const SizedOperation &sized, const OperationInputs &inputs, const Luck &luck)
      : sized_(sized), schedule_(sized.schedule), operation_(*schedule_.operation), inputs_(inputs),
        interpreter_(sized, inputs, luck) {}

  OperationRun run() {
    try {
      if (takesPoints() && passesTests() && givesOutput())
        run_.falsePostcondition = findFalse(operation_.postconditions);
    } catch (const Violation &violation) {
      stop(End::Unsafe, violation.where);
      run_.what = violation.what;
    }
    run_.meetsAssumptions = !findFalse(operation_.assumptions);
    run_.values = interpreter_.values();
    run_.draws = interpreter_.draws();
    return std::move(run_);
  }

private:
  using End = OperationRun::End;

  bool stop(End end, SourceRange where) {
    run_.end = end;
    run_.where = where;
    return false;
  }

  bool takesPoints() {
    for (const auto [parameter, input] : llvm::zip(schedule_.parameters, inputs_))
      if (parameter.isElement() && (input.point.infinite || !sized_.curve->contains(input.point)))
        return stop(End::Refused, parameter.where);
    return true;
  }

  /// What only code can meet: a specification may have an even modulus.
  bool computes(ir::VariableId whole) {
    for (const ir::VariableId id : ir::partsOf(schedule_, whole)) {
      const ir::Expr &node = schedule_.valueOf(id);
      interpreter_.valueOf(id);
      if (node.op == ir::Op::Coordinate && interpreter_.valueOf(node.input(0)).point.infinite)
        return stop(End::Infinity, node.where);
      if (node.op != ir::Op::Residue && !(node.isRandomElement() && !node.operands.empty()))
        continue;
      const ir::VariableId modulus = node.operands.back().variable;
      const mpz_class &value = interpreter_.valueOf(modulus).number;
      if (value % 2 == 0 && ir::isCurveOrder(schedule_.valueOf(modulus)))
        return stop(End::Refused, node.where);
      if (value % 2 == 0)
        throw Violation{node.where, "this has the even modulus " + toHex(value)};
    }
    return true;
  }

  bool passesTests() {
    using enum ir::Test::Kind;
    return llvm::all_of(operation_.tests, [&](const ir::Test &test) {
      return computes(test.holds) &&
             (interpreter_.holds(test.holds) || stop(test.kind == Requirement ? End::Refused
                                                     : test.kind == Check     ? End::CheckFailed
                                                                              : End::Failed,
                                                     test.where));
    });
  }

  bool givesOutput() {
    for (const ir::Field &field : operation_.output.fields) {
      const ir::VariableId id = field.value.value();
      if (!computes(id))
        return false;
      const OperationValue &value = interpreter_.valueOf(id);
      if (value.point.infinite)
        return stop(End::Infinity, field.where);
      if (field.bytes && (value.number < 0 || bitLength(value.number) > 8 * sized_.bytesOf(field)))
        throw Violation{field.where, "this field cannot hold " + value.number.get_str()};
      run_.output.push_back(value);
    }
    return true;
  }

  std::optional<SourceRange> findFalse(const std::vector<ir::Condition> &conditions) {
    if (run_.end == End::Refused && !takesPoints())
      return std::nullopt;
    for (const ir::Condition &condition : conditions)
      try {
        if (!interpreter_.holds(condition.holds))
          return condition.where;
      } catch (const Violation &) {
        return condition.where;
      }
    return std::nullopt;
  }

  const SizedOperation &sized_;
  const ir::Schedule &schedule_;
  const ir::Operation &operation_;
  const OperationInputs &inputs_;
  OperationInterpreter interpreter_;
  OperationRun run_;
};

} // namespace

SizedOperation::SizedOperation(const ir::Schedule &operation, unsigned operandSize,
                               std::optional<curves::Curve> onCurve)
    : schedule(operation), operandBytes(operandSize), curve(std::move(onCurve)),
      constants{.operandBytes = operandSize} {
  if (!curve && ir::needsCurve(operation))
    throw Error(operation.where, "this operation needs a curve", "name one with --curve");
  for (ir::VariableId id = 0; curve && id < operation.variables.size(); ++id)
    if (!ir::suitsCurve(operation, id, *curve))
      throw Error(operation.valueOf(id).where, "this is for another kind of curve",
                  "choose another curve, or a 'group' schedule with -D");
  if (curve) {
    constants.order = curve->order;
    constants.cofactor = curve->cofactor;
    constants.fieldBits = curve->field.bits();
    constants.twistPoints = 2 * curve->field.size() + 2 - curve->pointCount();
  }
  if (curve && curve->form == curves::CurveForm::Montgomery) {
    mpz_class factor = 2;
    while (curve->field.isSquare(factor))
      ++factor;
    twist = curve;
    twist->b = curve->field.multiply(curve->b, factor);
  }
  sizes = sizeOperation(operation, constants);
}

unsigned SizedOperation::bytesOf(const ir::Field &field) const {
  return std::max<mpz_class>(sizes.ranges[field.bytes.value()].high, 0).get_ui();
}

const ir::Field &SizedOperation::fieldOf(ir::ParameterId parameter) const {
  for (const ir::Buffer &input : schedule.operation->inputs) {
    if (parameter < input.fields.size())
      return input.fields[parameter];
    parameter -= input.fields.size();
  }
  throw std::logic_error("a parameter that is no field");
}

mpz_class numberBelow(const mpz_class &bound, RandomStream &stream) {
  std::vector<std::uint8_t> bytes(bitLength(bound) / 8 + 8);
  stream.fill(bytes.data(), bytes.size());
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
  return number % bound;
}

curves::Point pointFrom(const curves::Curve &curve, mpz_class x) {
  for (;; ++x)
    if (const std::optional<curves::Point> point = pointAbove(curve, x % curve.field.size()))
      return *point;
}

OperationInterpreter::OperationInterpreter(const SizedOperation &operation,
                                           const OperationInputs &inputs, Luck luck)
    : operation_(operation), schedule_(operation.schedule), inputs_(inputs), luck_(std::move(luck)),
      values_(schedule_.variables.size()) {
  for (ir::VariableId id = 0; id < values_.size(); ++id)
    if (llvm::is_contained({ir::Op::Random, ir::Op::Hedged, ir::Op::Coprime},
                           schedule_.valueOf(id).op))
      drawing_.push_back(id);
  draws_.resize(drawing_.size());
}

const OperationValue &OperationInterpreter::valueOf(ir::VariableId id) {
  std::optional<OperationValue> &value = values_[id];
  if (value)
    return *value;
  const ir::Expr &node = schedule_.valueOf(id);
  for (const ir::Expr &operand : node.operands)
    valueOf(operand.variable);
  if (!node.isElement())
    return value.emplace(OperationValue{.number = scalar(id)});
  const std::optional<ir::VariableId> modulus = ir::modulusOf(schedule_, id);
  if (!modulus)
    return value.emplace(point(id));
  const mpz_class &n = valueOf(*modulus).number;
  if (n < 1)
    throw Violation{node.where, "this has the modulus " + n.get_str()};
  return value.emplace(OperationValue{.number = leastResidue(residue(id, n), n)});
}

const mpz_class &OperationInterpreter::atLeast(int least, const ir::Expr &node, unsigned operand,
                                               const char *what) {
  const mpz_class &value = valueOf(node.input(operand)).number;
  if (value < least)
    throw Violation{node.where, what + value.get_str()};
  return value;
}

mpz_class &OperationInterpreter::draw(ir::VariableId id, const mpz_class &bound) {
  const std::size_t at = llvm::lower_bound(drawing_, id) - drawing_.begin();
  RandomStream stream(luck_.seed * drawing_.size() + at);
  draws_[at] = luck_.values.empty() ? numberBelow(bound, stream)
                                    : leastResidue(luck_.values[at % luck_.values.size()], bound);
  return draws_[at];
}

const curves::Curve &OperationInterpreter::curveOf(const OperationValue &value) const {
  return (value.onTwist ? operation_.twist : operation_.curve).value();
}

bool OperationInterpreter::equal(ir::VariableId left, ir::VariableId right) {
  const OperationValue &a = valueOf(left);
  const OperationValue &b = valueOf(right);
  if (!schedule_.valueOf(left).isElement() || ir::modulusOf(schedule_, left))
    return a.number == b.number;
  if (ir::hasOrdinate(schedule_, left) && ir::hasOrdinate(schedule_, right))
    return a.point == b.point;
  return a.point.infinite == b.point.infinite && a.point.x == b.point.x;
}

mpz_class OperationInterpreter::scalar(ir::VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = schedule_.valueOf(id);
  const auto operand = [&](unsigned at) -> const mpz_class & {
    return valueOf(node.input(at)).number;
  };
  switch (node.op) {
  case Scalar:
    return inputs_[node.index].number;
  case Leftmost: {
    const OperationValue &input = inputs_[node.index];
    const mpz_class dropped = 8 * input.bytes - operand(0);
    return dropped > 0 ? input.number >> dropped.get_ui() : input.number;
  }
  case PowerOfTwo:
    return mpz_class(1) << atLeast(0, node, 0, "this shifts by the negative count ").get_ui();
  case Add:
  case Subtract:
  case Multiply:
  case Less:
  case And:
  case Or:
    return ir::applyBinary(node.op, operand(0), operand(1));
  case Not:
    return operand(0) == 0 ? 1 : 0;
  case Equal:
    return equal(node.input(0), node.input(1)) ? 1 : 0;
  case IsPrime:
    return passesAsPrime(operand(0)) ? 1 : 0;
  case Select:
    return operand(operand(0) != 0 ? 1 : 2);
  case Divide:
  case Modulo:
    return ir::applyBinary(node.op, operand(0), atLeast(1, node, 1, "this divides by "));
  case Random:
  case Hedged:
    return draw(id, atLeast(1, node, 0, "this draws below "));
  case Coprime: {
    const mpz_class &modulus = atLeast(1, node, 1, "this draws a unit modulo ");
    mpz_class &unit = draw(id, atLeast(1, node, 0, "this draws up to ") + 1) |= 1;
    while (unit > operand(0) || gcd(unit, modulus) != 1)
      unit -= 2;
    return unit;
  }
  case ModularInverse:
    return inverseOfUnit(operand(0), valueOf(schedule_.valueOf(node.input(0)).input(1)).number,
                         node.where);
  case Lift:
    return operand(0);
  case Coordinate: {
    const curves::Point &of = valueOf(node.input(0)).point;
    return node.index == 0 ? of.x : of.y;
  }
  case GroupOrder: {
    const OperationValue &of = valueOf(node.input(0));
    return of.onTwist && !of.point.infinite && of.point.y != 0
               ? operation_.constants.twistPoints
               : operation_.curve.value().pointCount();
  }
  default:
    return operation_.sizes.ranges[id].low;
  }
}

mpz_class OperationInterpreter::residue(ir::VariableId id, const mpz_class &modulus) {
  using enum ir::Op;
  const ir::Expr &node = schedule_.valueOf(id);
  const auto operand = [&](unsigned at) -> const mpz_class & {
    return valueOf(node.input(at)).number;
  };
  switch (node.op) {
  case Residue:
    return operand(0);
  case Negate:
    return -operand(0);
  case Square:
    return operand(0) * operand(0);
  case Invert:
    return inverseOfUnit(operand(0), modulus, node.where);
  case Select:
    return operand(operand(0) != 0 ? 1 : 2);
  case Random: {
    mpz_class &unit = draw(id, modulus);
    while (gcd(unit, modulus) != 1)
      ++unit;
    return unit;
  }
  case Call:
  case Power: {
    mpz_class product = 1;
    for (unsigned at = 0; at + 1 < node.operands.size(); at += 2) {
      if (node.op == Call && ir::usesInverse(ir::calleeOf(schedule_, id)))
        inverseOfUnit(operand(at), modulus, node.where);
      mpz_class power;
      mpz_powm(power.get_mpz_t(), operand(at).get_mpz_t(),
               atLeast(0, node, at + 1, "this has the negative exponent ").get_mpz_t(),
               modulus.get_mpz_t());
      product *= power;
    }
    return product;
  }
  default:
    return ir::applyBinary(node.op, operand(0), operand(1));
  }
}

OperationValue OperationInterpreter::point(ir::VariableId id) {
  using enum ir::Op;
  const ir::Expr &node = schedule_.valueOf(id);
  const curves::Curve &curve = operation_.curve.value();
  const auto operand = [&](unsigned at) -> const OperationValue & {
    return valueOf(node.input(at));
  };
  switch (node.op) {
  case Base:
    return {.point = inputs_[node.index].point};
  case Constant:
    return {.point = curve.neutral()};
  case Generator:
    return {.point = curve.generator};
  case Random: {
    const mpz_class &drawn = draw(id, 2 * curve.field.size());
    const curves::Point found = pointFrom(curve, drawn / 2);
    return {.point = drawn % 2 == 0 ? found : curve.negate(found)};
  }
  case PointAt: {
    const mpz_class x = atLeast(0, node, 0, "this is given ") % curve.field.size();
    if (const std::optional<curves::Point> found = pointAbove(curve, x))
      return {.point = *found};
    return {.point = pointAbove(operation_.twist.value(), x).value(), .onTwist = true};
  }
  case Randomize:
    return operand(0);
  case Select:
    return operand(operand(0).number != 0 ? 1 : 2);
  case Invert:
    return {.point = curve.negate(operand(0).point)};
  case Square:
  case Multiply:
    return {.point = curve.add(operand(0).point, operand(node.operands.size() - 1).point)};
  default: {
    // The multiple that sets a top bit changes nothing.
    const curves::Curve &group = curveOf(operand(0));
    OperationValue sum{.point = group.neutral(), .onTwist = operand(0).onTwist};
    for (unsigned at = 0; at + 1 < node.operands.size(); at += 2) {
      if (node.op == Call)
        atLeast(0, node, at + 1, "this has the negative exponent ");
      sum.point = group.add(sum.point, group.multiply(operand(at + 1).number, operand(at).point));
    }
    return sum;
  }
  }
}

OperationRun runOperation(const SizedOperation &operation, const OperationInputs &inputs,
                          const Luck &luck) {
  return OperationRunner(operation, inputs, luck).run();
}

} // namespace atomc::eval
