// The operations of Integers for which small machines have no constant-time instruction: products,
// quotients and shifts.

#include "lower/integers.h"

#include <algorithm>

namespace atomc::lower {
namespace {

/// The exponent, if the value is a constant power of two.
std::optional<unsigned> exactLog(const Integer &value) {
  const Wide number = value.bounds.low;
  if (!value.isConstant() || number <= 0 || (number & (number - 1)) != 0)
    return std::nullopt;
  return algebra::naturalBits(number) - 1;
}

} // namespace

Word Integers::shiftWord(Op op, Word word, const Integer &count) {
  const Machine &machine = builder_.machine();
  const Wide largest = word.bits - 1;
  if (count.isConstant() ||
      (word.bits <= machine.registerBits && (machine.barrelShifter || !count.secret))) {
    Word amount = toWord(count, word.bits);
    if (!count.bounds.within({0, largest}))
      amount = builder_.binary(Op::And, amount, word.bits - 1);
    // Fused with what follows, it could become x86's bt, which memcheck takes for a memory access.
    const Word shifted = builder_.binary(op, word, amount);
    return count.secret ? builder_.barrier(shifted) : shifted;
  }
  const unsigned stages = Bounds{0, std::min(count.bounds.high, largest)}.bits();
  for (unsigned stage = 0; stage < stages; ++stage) {
    const Word shifted = builder_.binary(op, word, 1U << stage);
    word = selectWord(bitOf(count, stage), shifted, word);
  }
  return word;
}

Integer Integers::shiftLeft(const Integer &value, const Integer &count, Bounds result) {
  // A count past the width shifts nothing but zero, since the result fits.
  const Word shifted = shiftWord(Op::ShiftLeft, toWord(value, widthOf(result)), count);
  return fromWord(shifted, result, value.secret || count.secret);
}

Integer Integers::shiftRight(const Integer &value, const Integer &count, Bounds result) {
  // The complement of a negative number is not negative, and rounds the other way.
  const unsigned bits = value.word.bits;
  const Word sign = signMask(value, bits);
  const Word shifted = shiftWord(Op::ShiftRight, builder_.binary(Op::Xor, value.word, sign), count);
  const Word kept = selectWord(less(count, constant(bits)), shifted, constantWord(bits, 0));
  const Word word = builder_.binary(Op::Xor, kept, sign);
  return fromWord(builder_.resize(word, widthOf(result), value.bounds.isSigned()), result,
                  value.secret || count.secret);
}

Word Integers::multiplyBySteps(Word multiplicand, Word multiplier, unsigned multiplierBits) {
  const Address product{builder_.addScalar("product", multiplicand.bits)};
  const Address rest{builder_.addScalar("multiplier", multiplier.bits)};
  builder_.store(product, constantWord(multiplicand.bits, 0));
  builder_.store(rest,
                 builder_.binary(Op::ShiftLeft, multiplier, multiplier.bits - multiplierBits));
  forEach({1, multiplierBits}, [&](const Integer &) {
    const Word bits = builder_.load(rest);
    const Word mask = builder_.resize(topBitMask(bits), multiplicand.bits, true);
    const Word doubled = builder_.binary(Op::ShiftLeft, builder_.load(product), 1);
    const Word term = builder_.binary(Op::And, multiplicand, mask);
    builder_.store(product, builder_.binary(Op::Add, doubled, term));
    builder_.store(rest, builder_.binary(Op::ShiftLeft, bits, 1));
  });
  return builder_.load(product);
}

Integer Integers::multiply(const Integer &left, const Integer &right, Bounds result) {
  const unsigned bits = widthOf(result);
  const bool secret = left.secret || right.secret;
  const Word first = toWord(left, bits);
  const Word second = toWord(right, bits);
  if (left.bounds.within({0, 1}))
    return fromWord(selectWord(left, second, constantWord(bits, 0)), result, secret);
  if (right.bounds.within({0, 1}))
    return multiply(right, left, result);
  if (bits <= builder_.machine().multiplyBits || exactLog(left) || exactLog(right))
    return fromWord(builder_.binary(Op::Multiply, first, second), result, secret);

  const auto stepsFor = [&](const Integer &factor) {
    return factor.bounds.isSigned() ? bits : std::min(bits, factor.bounds.bits());
  };
  const Word product = stepsFor(left) < stepsFor(right)
                           ? multiplyBySteps(second, first, stepsFor(left))
                           : multiplyBySteps(first, second, stepsFor(right));
  return fromWord(product, result, secret);
}

/// Granlund and Montgomery's division by a constant, where the product fits the multiplier.
std::optional<Integers::Division> Integers::divideByReciprocal(Word dividend, Wide largest,
                                                               Wide divisor) {
  const unsigned limit = builder_.machine().multiplyBits;
  if (dividend.bits > limit)
    return std::nullopt;
  for (unsigned shift = 0; shift < limit; ++shift) {
    const Wide scale = Wide{1} << shift;
    const Wide reciprocal = (scale + divisor - 1) / divisor;
    if ((reciprocal * divisor - scale) * largest >= scale)
      continue;
    const unsigned bits = widthOf({0, std::max(largest * reciprocal, scale)});
    if (bits > limit)
      break;
    const Word product = builder_.binary(Op::Multiply, builder_.resize(dividend, bits),
                                         static_cast<std::uint64_t>(reciprocal));
    const Word quotient = builder_.barrier(
        builder_.resize(builder_.binary(Op::ShiftRight, product, shift), dividend.bits));
    const Word multiple =
        builder_.binary(Op::Multiply, quotient, static_cast<std::uint64_t>(divisor));
    return Division{quotient, builder_.binary(Op::Subtract, dividend, multiple)};
  }
  return std::nullopt;
}

/// Restoring division of naturals. The divisor is at most half of 2^bits.
Integers::Division Integers::divideBySteps(Word dividend, Wide largest, Word divisor) {
  const unsigned bits = dividend.bits;
  const unsigned steps = Bounds{0, largest}.length();
  // The quotient enters from below as the dividend leaves at the top.
  const Address quotient{builder_.addScalar("quotient", bits)};
  const Address remainder{builder_.addScalar("remainder", bits)};
  builder_.store(quotient, builder_.binary(Op::ShiftLeft, dividend, bits - steps));
  builder_.store(remainder, constantWord(bits, 0));
  forEach({1, steps}, [&](const Integer &) {
    const Word digits = builder_.load(quotient);
    const Word next = builder_.resize(topBitMask(digits), bits, true);
    const Word doubled = builder_.binary(Op::ShiftLeft, builder_.load(remainder), 1);
    const Word trial =
        builder_.binary(Op::Subtract, builder_.binary(Op::Subtract, doubled, next), divisor);
    const Word tooSmall = builder_.resize(topBitMask(trial), bits, true);
    builder_.store(remainder,
                   builder_.binary(Op::Add, trial, builder_.binary(Op::And, divisor, tooSmall)));
    const Word assumed = builder_.binary(Op::Or, builder_.binary(Op::ShiftLeft, digits, 1), 1);
    builder_.store(quotient, builder_.binary(Op::Add, assumed, tooSmall));
  });
  return {builder_.load(quotient), builder_.load(remainder)};
}

Word Integers::negateIf(Word word, Word mask) {
  return builder_.binary(Op::Subtract, builder_.binary(Op::Xor, word, mask), mask);
}

/// The results are in two's complement.
Integers::Division Integers::divideRoundingDown(const Integer &left, const Integer &right) {
  const Wide largest = left.bounds.magnitude();
  const Wide widest = std::max(largest, right.bounds.magnitude());
  const unsigned bits = std::min(widthOf({-widest - 1, widest}), 64U);
  const Word leftSign = signMask(left, bits);
  const Word rightSign = signMask(right, bits);
  const Word dividend = negateIf(toWord(left, bits), leftSign);
  const Word divisor = negateIf(toWord(right, bits), rightSign);

  std::optional<Division> natural;
  if (divisor.isConstant && divisor.value != 0)
    natural = divideByReciprocal(dividend, largest, divisor.value);
  if (!natural)
    natural = divideBySteps(dividend, largest, divisor);

  const Word signsDiffer = builder_.binary(Op::Xor, leftSign, rightSign);
  const Integer inexact = isNonZero(fromWord(natural->remainder, {0, allOnes(bits)}, true));
  const Word roundDown = builder_.binary(Op::And, maskOf(inexact, bits), signsDiffer);
  const Word quotient =
      builder_.binary(Op::Add, negateIf(natural->quotient, signsDiffer), roundDown);
  const Word correction = builder_.binary(Op::And, toWord(right, bits), roundDown);
  return {quotient, builder_.binary(Op::Add, negateIf(natural->remainder, leftSign), correction)};
}

Integer Integers::divide(const Integer &left, const Integer &right, Bounds result) {
  if (const auto shift = exactLog(right))
    return shiftRight(left, constant(*shift), result);
  const Word quotient = divideRoundingDown(left, right).quotient;
  return fromWord(builder_.resize(quotient, widthOf(result), true), result,
                  left.secret || right.secret);
}

Integer Integers::modulo(const Integer &left, const Integer &right, Bounds result) {
  if (exactLog(right))
    return apply(Op::And, left, constant(right.bounds.low - 1), result);
  const Word remainder = divideRoundingDown(left, right).remainder;
  return fromWord(builder_.resize(remainder, widthOf(result), true), result,
                  left.secret || right.secret);
}

} // namespace atomc::lower
