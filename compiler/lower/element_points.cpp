// The input and the output of a schedule whose base is a point, and whose elements are those of the
// curve's field.

#include "ir/walk.h"
#include "lower/elements.h"
#include "lower/scalars.h"

namespace atomc::lower {

Integer Elements::readPoint(ObjectId bytes) {
  using ir::CurveValue;
  curveValues_ = {{CurveValue::X, base_}, {CurveValue::Y, {addElements("base_y")}}};
  const Word valid = builder_.callRuntimeForMask(
      "read_point",
      {pointerTo(base_), pointerTo(curveValues_.at(CurveValue::Y)), pointerTo({bytes}), context_});
  ir::forEachExpr(schedule_.body, [&](const ir::Expr &expr) {
    if (expr.op != ir::Op::Base)
      return;
    const auto which = static_cast<CurveValue>(expr.value.get_ui());
    if (curveValues_.contains(which))
      return;
    const Address constant = curveValues_[which] = {addElements("curve_constant")};
    const ObjectId digits = addConstantBytes(integers_, cells_, options_.curveConstants.at(which),
                                             options_.modulusBytes());
    builder_.callRuntime("from_bytes", {pointerTo(constant), pointerTo({digits}), context_});
  });
  return integers_.fromMask(valid);
}

Integer Elements::isZero(const Value &value) {
  const Value zero = acquire();
  convertLiteral(zero.address, 0);
  release(zero);
  return integers_.fromMask(builder_.callRuntimeForMask(
      "equal", {pointerTo(value.address), pointerTo(zero.address), context_}));
}

std::vector<Elements::Value> Elements::evaluatePoint(const ir::Expr &expr) {
  std::vector<Value> point;
  if (expr.op == ir::Op::Point) {
    for (const ir::Expr &coordinate : expr.operands)
      point.push_back(inTemporary(evaluate(coordinate)));
    return point;
  }
  const Value tested = atFixedAddress(evaluate(expr.operands[0]));
  const Integer condition = isZero(tested);
  release(tested);
  const std::vector<Value> chosen = evaluatePoint(expr.operands[1]);
  point = evaluatePoint(expr.operands[2]);
  for (std::size_t i = 0; i < point.size(); ++i) {
    copyIf(point[i].address, chosen[i].address, condition);
    release(chosen[i]);
  }
  return point;
}

Integer Elements::outputPoint(ObjectId bytes, const ir::Expr &value,
                              llvm::function_ref<Integer(const Integer &lost)> failed) {
  const ir::Expr &first = value.op == ir::Op::Point ? value : value.operands[1];
  const ir::CoordinateSystem &system = ir::coordinateSystems[first.value.get_ui()];
  const std::vector<Value> point = evaluatePoint(value);
  const Integer infinite = isZero(point[2]);
  const Integer lost =
      integers_.apply(Op::And, infinite, isZero(point[system.witnessOfInfinity()]), {0, 1});

  const Argument inverse = pointerTo(point[2].address);
  builder_.callRuntimeForMask("invert", {inverse, inverse, context_});
  for (const auto &[coordinate, weight] : {std::pair{0, system.xWeight}, {1, system.yWeight}})
    for (unsigned done = 0; done < weight; ++done) {
      const Argument scaled = pointerTo(point[coordinate].address);
      builder_.callRuntime("mul", {scaled, scaled, inverse, modulus_});
    }
  const Integer blank = integers_.apply(Op::Or, failed(lost), infinite, {0, 1});
  builder_.callRuntime("write_point", {pointerTo({bytes}), pointerTo(point[0].address),
                                       pointerTo(point[1].address), maskArgument(blank), context_});
  return infinite;
}

} // namespace atomc::lower
