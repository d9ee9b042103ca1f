#include "eval/scalar_range.h"

#include "eval/affine_ranges.h"
#include "eval/valid_exponent.h"
#include "ir/integer_ops.h"
#include "ir/operation.h"
#include "ir/straight_line.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/prime.h"
#include "support/wording.h"

#include <algorithm>

namespace atomc::eval {
namespace {

/// Room for the product of two exponents of the greatest length.
constexpr unsigned maxScalarBits = 2 * limits::exponentBits + 1024;
/// How many leading zeros may be added to reach a length that a callee requires.
constexpr unsigned maxLeadingZeros = 512;

[[noreturn]] void failLargeScalar(const ir::Expr &node) {
  throw Error(node.where,
              "this scalar may have more than the limit of " + std::to_string(maxScalarBits) +
                  " bits",
              "reduce it with '%', or use shorter parameters");
}

/// The most equal bits in a row, above the lowest bit that is set.
unsigned longestRunOf(const mpz_class &number) {
  mp_bitcnt_t longest = 0;
  for (mp_bitcnt_t at = mpz_scan1(number.get_mpz_t(), 0); at < bitLength(number);) {
    const mp_bitcnt_t end = mpz_tstbit(number.get_mpz_t(), at) ? mpz_scan0(number.get_mpz_t(), at)
                                                               : mpz_scan1(number.get_mpz_t(), at);
    longest = std::max(longest, end - at);
    at = end;
  }
  return longest;
}

/// A multiple of the order keeps a run of equal bits, less the length of the factor, and the
/// exponent shows through there (Schindler and Wiemers). It shows above the multiple too. An order
/// that is not known may be one long run, as 2^521 - 2 is, or be far shorter than its length.
unsigned blindingBitsFor(const ScalarRange &exponent, const ScalarRange &order) {
  constexpr unsigned margin = 64;
  const unsigned longer = std::max(exponent.length(), order.length());
  if (order.low != order.high || order.low < 1)
    return longer + margin;
  return std::max(longestRunOf(order.low), longer - order.length()) + margin;
}

ScalarRange rangeOfNode(const ir::Schedule &wrapper, const ir::Expr &node,
                        const std::vector<ScalarRange> &ranges,
                        const std::vector<unsigned> &lengths, const BuiltInValues &builtIn) {
  const auto operand = [&](unsigned at) -> const ScalarRange & { return ranges[node.input(at)]; };
  const auto below = [](const ScalarRange &bound) {
    return ScalarRange{0, std::max(bound.high, mpz_class(1)) - 1};
  };
  switch (node.op) {
  case ir::Op::Constant:
    return {node.value, node.value};
  case ir::Op::Scalar:
    return ScalarRange::ofBits(lengths[node.index]);
  case ir::Op::Length: {
    unsigned longest = 0;
    for (unsigned at = 0; at < node.operands.size(); ++at)
      longest = std::max(longest, operand(at).length());
    return {longest, longest};
  }
  case ir::Op::BlindingBits: {
    ScalarRange order = operand(1);
    if (const ir::Expr &given = wrapper.valueOf(node.input(1));
        given.op == ir::Op::Scalar && builtIn.contains(given.index))
      order.low = order.high = builtIn.at(given.index);
    const unsigned bits = blindingBitsFor(operand(0), order);
    return {bits, bits};
  }
  case ir::Op::PowerOfTwo: {
    if (operand(0).high > maxScalarBits)
      failLargeScalar(node);
    const mpz_class power = mpz_class(1) << std::max(operand(0).high, mpz_class(0)).get_ui();
    return {power, power};
  }
  case ir::Op::Less:
    return {0, 1};
  case ir::Op::Select:
    return join(operand(1), operand(2));
  case ir::Op::Random:
    return below(operand(0));
  case ir::Op::Coprime:
    return {1, operand(0).high};
  case ir::Op::ModularInverse:
    return below(ranges[wrapper.valueOf(node.input(0)).input(1)]);
  default:
    return applyToRanges(node.op, operand(0), operand(1));
  }
}

ScalarRange rangeOfCondition(const ir::Schedule &operation, const ir::Expr &node,
                             const std::vector<ScalarRange> &ranges) {
  const ScalarRange &left = ranges[node.input(0)];
  if (node.op == ir::Op::Not)
    return {1 - left.high, 1 - left.low};
  const ScalarRange &right = ranges[node.input(1)];
  if (node.op == ir::Op::And)
    return left * right;
  if (node.op == ir::Op::Or)
    return {std::max(left.low, right.low), std::max(left.high, right.high)};
  if (operation.valueOf(node.input(0)).isElement())
    return {0, 1};
  if (left.high < right.low || right.high < left.low)
    return {0, 0};
  return {left.isSingle() && right.isSingle() ? 1 : 0, 1};
}

ScalarRange rangeInOperation(const ir::Schedule &operation, const ir::Expr &node,
                             const std::vector<ScalarRange> &ranges,
                             const OperationConstants &constants) {
  const auto operand = [&](unsigned at) -> const ScalarRange & { return ranges[node.input(at)]; };
  const auto ofBits = [&](const mpz_class &bits) {
    if (bits < 1)
      throw Error(node.where, "this has no bits at these sizes", "give it a size of at least 1");
    if (bits > maxScalarBits)
      failLargeScalar(node);
    return ScalarRange::ofBits(bits.get_ui());
  };
  switch (node.op) {
  case ir::Op::Scalar:
    return ofBits(8 * operand(0).high);
  case ir::Op::Leftmost:
    return ofBits(operand(0).high);
  case ir::Op::OperandBytes:
    return ScalarRange::of(constants.operandBytes);
  case ir::Op::CurveNumber: {
    const ir::CurveNumber which{static_cast<int>(node.index)};
    return ScalarRange::of(which == ir::CurveNumber::Order      ? constants.order
                           : which == ir::CurveNumber::Cofactor ? constants.cofactor
                                                                : mpz_class(constants.fieldBits));
  }
  case ir::Op::GroupOrder: {
    const ScalarRange points = ScalarRange::of(constants.order * constants.cofactor);
    return ir::mayBeOnTwist(operation, node.input(0))
               ? join(points, ScalarRange::of(constants.twistPoints))
               : points;
  }
  case ir::Op::Coordinate:
    return ofBits(constants.fieldBits);
  case ir::Op::Lift:
    return {0, std::max<mpz_class>(ranges[*ir::modulusOf(operation, node.input(0))].high, 1) - 1};
  case ir::Op::Hedged:
    return {0, std::max<mpz_class>(operand(0).high, 1) - 1};
  case ir::Op::IsPrime:
    if (!operand(0).isSingle())
      return {0, 1};
    return ScalarRange::of(passesAsPrime(operand(0).low) ? 1 : 0);
  case ir::Op::Not:
  case ir::Op::And:
  case ir::Op::Or:
  case ir::Op::Equal:
    return rangeOfCondition(operation, node, ranges);
  default:
    return rangeOfNode(operation, node, ranges, {}, {});
  }
}

unsigned lengthOfCall(const ir::Schedule &wrapper, ir::VariableId id,
                      const std::vector<ScalarRange> &ranges) {
  const ir::Expr &call = wrapper.valueOf(id);
  const ir::Schedule &callee = ir::calleeOf(wrapper, id);
  ScalarRange exponent = ranges[call.input(1)];
  for (const ir::VariableId each : ir::exponentsOf(call))
    exponent = join(exponent, ranges[each]);
  const unsigned needed =
      call.setsTopBit() ? (exponent + ranges[call.input(2)]).length() + 1 : exponent.length();
  if (needed > limits::exponentBits)
    throw Error(call.where,
                "this exponent may have " + std::to_string(needed) + " bits, and the limit is " +
                    std::to_string(limits::exponentBits),
                "use shorter parameters");
  const bool readsBits = std::ranges::any_of(callee.requirements, ir::readsBits);
  // What the callee requires of the wrapper's own exponent, it requires at the same length.
  const unsigned spare = readsBits && !call.setsTopBit() ? 0 : maxLeadingZeros;
  for (unsigned k = needed; k <= std::min(needed + spare, limits::exponentBits); ++k)
    if (findValidExponent(callee, k))
      return k;
  throw Error(call.where,
              "found no exponent that meets what " + quote(callee.name) + " requires with " +
                  callee.lengthName() + " = " + std::to_string(needed),
              "choose other lengths, or another schedule with -D");
}

WrapperSizes sizeNodes(const ir::Schedule &wrapper, const std::vector<unsigned> &lengths,
                       const BuiltInValues &builtIn, const OperationConstants &constants) {
  const std::size_t count = wrapper.variables.size();
  WrapperSizes sizes{std::vector<ScalarRange>(count), std::vector<unsigned>(count)};
  AffineRanges affine(count);
  for (ir::VariableId id = 0; id < count; ++id) {
    const ir::Expr &node = wrapper.valueOf(id);
    if (node.op == ir::Op::Call)
      sizes.callLengths[id] = lengthOfCall(wrapper, id, sizes.ranges);
    else if (!node.isElement())
      sizes.ranges[id] = wrapper.isOperation()
                             ? rangeInOperation(wrapper, node, sizes.ranges, constants)
                             : rangeOfNode(wrapper, node, sizes.ranges, lengths, builtIn);
    if (sizes.ranges[id].signedBits() > maxScalarBits)
      failLargeScalar(node);
    if (node.op == ir::Op::Scalar && builtIn.contains(node.index) &&
        bitLength(builtIn.at(node.index)) == lengths[node.index])
      affine.fix(id, builtIn.at(node.index));
    else if (!node.isElement())
      sizes.ranges[id] = affine.narrow(id, node, sizes.ranges[id]);
  }
  return sizes;
}

} // namespace

ScalarRange applyToRanges(ir::Op op, const ScalarRange &left, const ScalarRange &right) {
  if (op == ir::Op::Add || op == ir::Op::Subtract)
    return op == ir::Op::Add ? left + right : left - right;
  if (op == ir::Op::Multiply)
    return left * right;
  const ScalarRange divisor{std::max<mpz_class>(right.low, 1), std::max<mpz_class>(right.high, 1)};
  if (op == ir::Op::Divide)
    return ir::applyToIntervals(ir::Op::Divide, left, divisor);
  // A remainder is as long as its divisor, whatever it is taken of: the calls' lengths follow that.
  return left.isSingle() && right.isSingle() ? left % divisor : ScalarRange{0, divisor.high - 1};
}

WrapperSizes sizeWrapper(const ir::Schedule &wrapper, const std::vector<unsigned> &lengths,
                         const BuiltInValues &builtIn) {
  return sizeNodes(wrapper, lengths, builtIn, {});
}

WrapperSizes sizeOperation(const ir::Schedule &operation, const OperationConstants &constants) {
  WrapperSizes sizes = sizeNodes(operation, {}, {}, constants);
  for (const ir::Field &field : operation.operation->output.fields)
    if (field.bytes && !sizes.ranges[*field.bytes].within({1, maxScalarBits / 8}))
      throw Error(field.where,
                  "this field has " + sizes.ranges[*field.bytes].high.get_str() + " bytes",
                  "give it a length from 1 to " + std::to_string(maxScalarBits / 8));
  // The proof would say nothing of such code.
  for (const ir::Condition &assumption : operation.operation->assumptions)
    if (sizes.ranges[assumption.holds].high == 0)
      throw Error(assumption.where, "this assumption is false on this curve, or at this size",
                  "choose another with --curve or --bits");
  return sizes;
}

} // namespace atomc::eval
