#include "eval/scalar_range.h"

#include "eval/valid_exponent.h"
#include "ir/integer_ops.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/wording.h"

#include <algorithm>

namespace atomc::eval {
namespace {

using WrapperOp = ir::Wrapper::Op;

/// Room for the product of two exponents of the greatest length.
constexpr unsigned maxScalarBits = 2 * limits::exponentBits + 1024;
/// How many leading zeros may be added to reach a length that a callee requires.
constexpr unsigned maxLeadingZeros = 512;

[[noreturn]] void failLargeScalar(const ir::Wrapper::Node &node) {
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

ScalarRange rangeOfNode(const ir::Wrapper &wrapper, const ir::Wrapper::Node &node,
                        const std::vector<ScalarRange> &ranges,
                        const std::vector<unsigned> &lengths, const BuiltInValues &builtIn) {
  const auto operand = [&](unsigned at) -> const ScalarRange & {
    return ranges[node.operands[at]];
  };
  const auto below = [](const ScalarRange &bound) {
    return ScalarRange{0, std::max(bound.high, mpz_class(1)) - 1};
  };
  switch (node.op) {
  case WrapperOp::Constant:
    return {node.value, node.value};
  case WrapperOp::Scalar:
    return ScalarRange::ofBits(lengths[node.index]);
  case WrapperOp::Length:
    return {operand(0).length(), operand(0).length()};
  case WrapperOp::BlindingBits: {
    ScalarRange order = operand(1);
    if (const ir::Wrapper::Node &given = wrapper.nodes[node.operands[1]];
        given.op == WrapperOp::Scalar && builtIn.contains(given.index))
      order.low = order.high = builtIn.at(given.index);
    const unsigned bits = blindingBitsFor(operand(0), order);
    return {bits, bits};
  }
  case WrapperOp::PowerOfTwo: {
    if (operand(0).high > maxScalarBits)
      failLargeScalar(node);
    const mpz_class power = mpz_class(1) << std::max(operand(0).high, mpz_class(0)).get_ui();
    return {power, power};
  }
  case WrapperOp::Random:
    return below(operand(0));
  case WrapperOp::Coprime:
    return {1, operand(0).high};
  case WrapperOp::ModularInverse:
    return below(ranges[wrapper.nodes[node.operands[0]].operands[1]]);
  default:
    return applyToRanges(node.op, operand(0), operand(1));
  }
}

unsigned lengthOfCall(const ir::Wrapper &wrapper, ir::Wrapper::NodeId id,
                      const std::vector<ScalarRange> &ranges) {
  const ir::Wrapper::Node &call = wrapper.nodes[id];
  const ir::Schedule &callee = wrapper.calleeOf(id);
  const ScalarRange &exponent = ranges[call.operands[1]];
  const unsigned needed =
      call.setsTopBit()
          ? applyToRanges(WrapperOp::Add, exponent, ranges[call.operands[2]]).length() + 1
          : exponent.length();
  if (needed > limits::exponentBits)
    throw Error(call.where,
                "this exponent may have " + std::to_string(needed) + " bits, and the limit is " +
                    std::to_string(limits::exponentBits),
                "use shorter parameters");
  const bool readsBits = std::ranges::any_of(callee.requirements, [](const ir::Expr &requirement) {
    return ir::uses(requirement, ir::Op::Bit, ir::Type::Integer);
  });
  // What the callee requires of the wrapper's own exponent, it requires at the same length.
  const unsigned spare = readsBits && !call.setsTopBit() ? 0 : maxLeadingZeros;
  for (unsigned k = needed; k <= std::min(needed + spare, limits::exponentBits); ++k)
    if (findValidExponent(callee, k))
      return k;
  throw Error(call.where,
              "found no exponent that meets what " + quote(callee.name) + " requires with " +
                  callee.lengthName + " = " + std::to_string(needed),
              "choose other lengths, or another schedule with -D");
}

} // namespace

unsigned ScalarRange::length() const {
  return high > 0 ? bitLength(high) : 1;
}

unsigned ScalarRange::signedBits() const {
  return std::max(bitLength(low), bitLength(high)) + 1;
}

ScalarRange applyToRanges(WrapperOp op, const ScalarRange &left, const ScalarRange &right) {
  if (op == WrapperOp::Add)
    return {left.low + right.low, left.high + right.high};
  if (op == WrapperOp::Subtract)
    return {left.low - right.high, left.high - right.low};
  const bool divides = op != WrapperOp::Multiply;
  const auto clamped = [&](const mpz_class &value) { return divides && value < 1 ? 1 : value; };
  if (op == WrapperOp::Modulo) {
    if (left.low != left.high || right.low != right.high)
      return {0, clamped(right.high) - 1};
    const mpz_class value = ir::applyBinary(ir::Op::Modulo, left.low, clamped(right.low));
    return {value, value};
  }
  std::vector<mpz_class> corners;
  for (const mpz_class &a : {left.low, left.high})
    for (const mpz_class &b : {clamped(right.low), clamped(right.high)})
      corners.push_back(divides ? ir::applyBinary(ir::Op::Divide, a, b) : mpz_class(a * b));
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

WrapperSizes sizeWrapper(const ir::Wrapper &wrapper, const std::vector<unsigned> &lengths,
                         const BuiltInValues &builtIn) {
  const std::size_t count = wrapper.nodes.size();
  WrapperSizes sizes{std::vector<ScalarRange>(count), std::vector<unsigned>(count)};
  for (ir::Wrapper::NodeId id = 0; id < count; ++id) {
    const ir::Wrapper::Node &node = wrapper.nodes[id];
    if (node.op == WrapperOp::Call)
      sizes.callLengths[id] = lengthOfCall(wrapper, id, sizes.ranges);
    else if (!node.isElement())
      sizes.ranges[id] = rangeOfNode(wrapper, node, sizes.ranges, lengths, builtIn);
    if (sizes.ranges[id].signedBits() > maxScalarBits)
      failLargeScalar(node);
  }
  return sizes;
}

} // namespace atomc::eval
