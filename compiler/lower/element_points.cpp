// The input and the output of a schedule whose base is a point, and whose elements are those of the
// curve's field.

#include "ir/walk.h"
#include "lower/elements.h"
#include "lower/scalars.h"
#include "support/number.h"

#include <algorithm>
#include <array>
#include <iterator>

namespace atomc::lower {

void Elements::convertConstant(const Address &to, ir::CurveValue which) {
  const ObjectId digits = addConstantBytes(integers_, cells_, options_.curveConstants.at(which),
                                           options_.modulusBytes());
  builder_.callRuntime("from_bytes", {pointerTo(to), pointerTo({digits}), context_});
}

Integer Elements::readPoint(ObjectId bytes) {
  using ir::CurveValue;
  const curves::PointFormat &format = options_.pointFormat;
  curveValues_ = {{CurveValue::X, base_}};
  std::vector arguments{pointerTo(base_), pointerTo({bytes}), context_};
  if (format.baseHasY)
    arguments.insert(arguments.begin() + 1,
                     pointerTo(curveValues_[CurveValue::Y] = {addElements("base_y")}));
  const Word read = builder_.callRuntimeForMask(format.baseHasY ? "read_point" : "read_coordinate",
                                                std::move(arguments));
  const auto need = [&](CurveValue which) {
    if (which != CurveValue::Y && !curveValues_.contains(which))
      convertConstant(curveValues_[which] = {addElements("curve_constant")}, which);
  };
  ir::forEachExpr(schedule_.body, [&](const ir::Expr &expr) {
    if (expr.op == ir::Op::Base)
      need(static_cast<CurveValue>(expr.value.get_ui()));
  });
  if (options_.smallOrderBits != 0)
    need(CurveValue::A);
  if (!format.resultHasY && !format.takesTwist) {
    need(CurveValue::A);
    need(CurveValue::B);
  }
  if (format.baseHasY || format.takesTwist)
    return integers_.fromMask(read);

  // As in read_point, the same code then runs on a valid input.
  const Integer hasPoint = acceptsAbscissa(base_);
  const Integer valid = integers_.apply(Op::And, integers_.fromMask(read), hasPoint, {0, 1});
  const Value generator = acquire();
  convertConstant(generator.address, CurveValue::X);
  copyIf(base_, generator.address, integers_.invert(valid));
  release(generator);
  return valid;
}

void Elements::apply(const char *name, std::initializer_list<Address> elements) {
  std::vector<Argument> arguments;
  std::ranges::transform(elements, std::back_inserter(arguments), pointerTo);
  arguments.push_back(modulus_);
  builder_.callRuntime(name, std::move(arguments));
}

/// The multiples of such a base have zeros among their coordinates, which no factor hides, so a
/// trace would show the whole scalar. check/correct/driver/abscissa.cpp has the doubling.
Integer Elements::hasSmallOrder() {
  const std::array values{acquire(), acquire(), acquire(), acquire()};
  const Address &x = values[0].address, &z = values[1].address;
  const Address &product = values[2].address, &sum = values[3].address;
  copy(values[0], {base_});
  convertLiteral(z, 1);
  integers_.forEach({1, options_.smallOrderBits}, [&](const Integer &) {
    apply("mul", {product, x, z});
    apply("sqr", {x, x});
    apply("sqr", {z, z});
    apply("mul", {sum, product, curveValues_.at(ir::CurveValue::A)});
    apply("add", {sum, sum, x});
    apply("add", {sum, sum, z});
    apply("sub", {x, x, z});
    apply("sqr", {x, x});
    apply("mul", {z, product, sum});
    apply("add", {z, z, z});
    apply("add", {z, z, z});
  });
  release(values[0]);
  const Integer infinite = isZero(values[1]);
  for (const Value &value : values)
    release(value);
  return infinite;
}

/// Euler's criterion, or in a binary field a trace. check/correct/driver/abscissa.cpp says why.
Integer Elements::acceptsAbscissa(const Address &x) {
  if (options_.pointFormat.takesTwist)
    return integers_.constant(1);
  const Address &a = curveValues_.at(ir::CurveValue::A), &b = curveValues_.at(ir::CurveValue::B);
  const Value first = acquire(), second = acquire();
  const Address &right = first.address, &power = second.address;
  if (options_.field == Field::Binary) {
    builder_.callRuntimeForMask("invert", {pointerTo(right), pointerTo(x), context_});
    apply("sqr", {right, right});
    apply("mul", {right, right, b});
    apply("add", {right, right, x});
    apply("add", {right, right, a});
    copy(second, first);
    integers_.forEach({2, bitLength(*options_.modulus) - 1}, [&](const Integer &) {
      apply("sqr", {power, power});
      apply("add", {power, power, right});
    });
    apply("mul", {power, power, x});
    convertLiteral(right, 0);
  } else {
    apply("sqr", {power, x});
    if (schedule_.points->montgomery) {
      apply("add", {right, x, a});
      apply("mul", {right, right, power});
      apply("add", {right, right, x});
      apply("mul", {right, right, b});
    } else {
      apply("add", {right, power, a});
      apply("mul", {right, right, x});
      apply("add", {right, right, b});
    }
    const mpz_class exponent = *options_.modulus / 2;
    const unsigned count = bitLength(exponent) - 1;
    if (!eulerBits_) {
      std::vector<std::uint64_t> bits(count);
      for (unsigned at = 0; at < count; ++at)
        bits[at] = mpz_tstbit(exponent.get_mpz_t(), count - 1 - at);
      eulerBits_ = builder_.add({.name = "euler_bits",
                                 .storage = Object::Storage::Table,
                                 .bits = 8,
                                 .count = count,
                                 .entries = std::move(bits)});
    }
    copy(second, first);
    integers_.forEach({0, count - 1}, [&](const Integer &index) {
      apply("sqr", {power, power});
      builder_.branch(
          builder_.load(cells_.addressOf(*eulerBits_, index)),
          [&] { apply("mul", {power, power, right}); }, [] {});
    });
    apply("sqr", {right, power});
  }
  release(first);
  release(second);
  return integers_.fromMask(
      builder_.callRuntimeForMask("equal", {pointerTo(power), pointerTo(right), context_}));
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

Elements::AffinePoint Elements::evaluateAffine(const ir::Expr &value) {
  const ir::CoordinateSystem &system = ir::resultSystemOf(schedule_);
  AffinePoint point{evaluatePoint(value)};
  const Value z = point.coordinates.back();
  point.infinite = point.meaningless = isZero(z);
  point.lost = integers_.apply(Op::And, point.infinite,
                               isZero(point.coordinates[system.witnessOfInfinity()]), {0, 1});
  point.coordinates.pop_back();

  const Argument inverse = pointerTo(z.address);
  builder_.callRuntimeForMask("invert", {inverse, inverse, context_});
  for (const auto &[coordinate, weight] : {std::pair{0, system.xWeight}, {1, system.yWeight}})
    for (unsigned done = 0; done < weight; ++done) {
      const Argument scaled = pointerTo(point.coordinates[coordinate].address);
      builder_.callRuntime("mul", {scaled, scaled, inverse, modulus_});
    }
  release(z);
  if (!schedule_.points->montgomery)
    return point;

  // The base (0, 0), as ir::PointBase::montgomery has it.
  const Integer isOrigin = isZero({base_});
  const Integer isEven =
      integers_.invert(expressions_.exponents().front().bit(integers_.constant(0)));
  point.infinite = integers_.select(isOrigin, isEven, point.infinite);
  for (Integer *condition : {&point.lost, &point.meaningless})
    *condition = integers_.apply(Op::And, *condition, integers_.invert(isOrigin), {0, 1});
  for (const Value &coordinate : point.coordinates)
    copyIf(coordinate.address, base_, isOrigin);
  return point;
}

void Elements::outputPoint(ObjectId bytes, const AffinePoint &point, const Integer &blank) {
  std::vector arguments{pointerTo({bytes})};
  for (const Value &coordinate : point.coordinates)
    arguments.push_back(pointerTo(coordinate.address));
  arguments.insert(arguments.end(), {maskArgument(blank), context_});
  builder_.callRuntime(options_.pointFormat.resultHasY ? "write_point" : "to_bytes",
                       std::move(arguments));
}

} // namespace atomc::lower
