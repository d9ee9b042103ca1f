#include "lower/integers.h"

#include <algorithm>

// The bitwise comparisons follow Warren, Hacker's Delight, section 2-12.

namespace atomc::lower {

unsigned Integers::widthOf(Bounds bounds) const {
  return std::max(bounds.storageBits(), builder_.machine().wordBits);
}

Integer Integers::constant(Wide value) const {
  const Bounds bounds{value, value};
  return {constantWord(widthOf(bounds), static_cast<std::uint64_t>(value)), bounds};
}

Integer Integers::fromWord(Word word, Bounds bounds, bool secret) {
  if (bounds.low == bounds.high)
    return constant(bounds.low);
  if (word.isConstant) {
    const bool negative = bounds.isSigned() && word.value >> (word.bits - 1);
    return constant(negative ? word.value - (Wide{1} << word.bits) : Wide{word.value});
  }
  const Word sized = builder_.resize(word, widthOf(bounds), bounds.isSigned());
  return {builder_.narrow(sized, bounds.bits(), bounds.isSigned()), bounds, secret};
}

Integer Integers::fromMask(Word mask) {
  Integer condition = fromWord(builder_.binary(Op::And, mask, 1), {0, 1}, true);
  condition.mask = mask;
  return condition;
}

Word Integers::toWord(const Integer &value, unsigned bits) {
  return builder_.resize(value.word, bits, value.bounds.isSigned());
}

Integer Integers::narrow(const Integer &value, Bounds bounds) {
  if (value.bounds.within(bounds))
    return value;
  const Bounds common = meet(value.bounds, bounds);
  // Bounds that contradict each other belong to code that never runs.
  if (common.isEmpty())
    return constant(bounds.low);
  return fromWord(value.word, common, value.secret);
}

Word Integers::maskOf(const Integer &condition, unsigned bits) {
  if (condition.mask)
    return builder_.resize(*condition.mask, bits, true);
  const Word mask = builder_.negate(condition.word);
  return builder_.resize(condition.secret ? builder_.barrier(mask) : mask, bits, true);
}

Word Integers::topBitMask(Word word) {
  // Compilers branch on the sign of a wide word, so the top part is taken out first.
  const unsigned bits = builder_.machine().wordBits;
  const Word top = builder_.resize(builder_.binary(Op::ShiftRight, word, word.bits - bits), bits);
  return builder_.barrier(builder_.binary(Op::ShiftRightSigned, builder_.barrier(top), bits - 1));
}

Word Integers::signMask(const Integer &value, unsigned bits) {
  if (!value.bounds.isSigned() || value.bounds.high < 0)
    return constantWord(bits, value.bounds.isSigned() ? allOnes(bits) : 0);
  return builder_.resize(topBitMask(value.word), bits, true);
}

Integer Integers::apply(Op op, const Integer &left, const Integer &right, Bounds result) {
  const unsigned bits = widthOf(result);
  const Word first = toWord(left, bits);
  const Word second = toWord(right, bits);
  return fromWord(builder_.binary(op, first, second), result, left.secret || right.secret);
}

Integer Integers::add(const Integer &left, const Integer &right) {
  return apply(Op::Add, left, right, left.bounds + right.bounds);
}

Integer Integers::equal(const Integer &left, const Integer &right) {
  if (meet(left.bounds, right.bounds).isEmpty())
    return constant(0);
  const Bounds both = join(left.bounds, right.bounds);
  if (right.isConstant() && both.within({0, 1}))
    return right.bounds.low == 1 ? left : invert(left);

  const unsigned bits = widthOf(both);
  const Word first = toWord(left, bits);
  const Word second = toWord(right, bits);
  if (!left.secret && !right.secret)
    return fromWord(builder_.binary(Op::Equal, first, second), {0, 1}, false);

  const Word difference = builder_.binary(Op::Xor, first, second);
  Word borrow = builder_.binary(Op::Subtract, difference, 1);
  if (both.isSigned() || both.bits() == bits) {
    const Word hidden = builder_.barrier(borrow);
    borrow = builder_.binary(Op::And, hidden, builder_.complement(difference));
  }
  return fromMask(topBitMask(borrow));
}

Integer Integers::less(const Integer &left, const Integer &right) {
  const Bounds gap = left.bounds - right.bounds;
  if (gap.high < 0 || gap.low >= 0)
    return constant(gap.high < 0);

  const bool secret = left.secret || right.secret;
  if (secret && widthOf(gap) <= 64)
    return fromMask(topBitMask(apply(Op::Subtract, left, right, gap).word));

  const Bounds both = join(left.bounds, right.bounds);
  const Word first = toWord(left, widthOf(both));
  const Word second = toWord(right, widthOf(both));
  if (!secret)
    return fromWord(builder_.binary(both.isSigned() ? Op::LessSigned : Op::Less, first, second),
                    {0, 1}, false);

  // The difference may overflow: its sign is then the wrong one.
  const Word difference = builder_.barrier(builder_.binary(Op::Subtract, first, second));
  const Word signsDiffer = builder_.binary(Op::Xor, first, second);
  const Word overflow =
      builder_.binary(Op::And, signsDiffer, builder_.binary(Op::Xor, difference, first));
  return fromMask(topBitMask(builder_.binary(Op::Xor, difference, overflow)));
}

Integer Integers::isNonZero(const Integer &value) {
  return value.bounds.within({0, 1}) ? value : invert(equal(value, constant(0)));
}

Integer Integers::invert(const Integer &condition) {
  if (condition.mask)
    return fromMask(builder_.complement(*condition.mask));
  return apply(Op::Xor, condition, constant(1), {0, 1});
}

Word Integers::selectWord(const Integer &condition, Word ifTrue, Word ifFalse) {
  if (condition.isConstant())
    return condition.bounds.low != 0 ? ifTrue : ifFalse;
  const Word mask = maskOf(condition, ifTrue.bits);
  // In this form it is three gates for a bit, and not seven.
  if (builder_.machine().usesCodes()) {
    const Word kept =
        builder_.binary(Op::And, ifFalse, builder_.barrier(builder_.complement(mask)));
    return builder_.binary(Op::Or, builder_.binary(Op::And, ifTrue, mask), kept);
  }
  const Word change = builder_.binary(Op::And, builder_.binary(Op::Xor, ifTrue, ifFalse), mask);
  return builder_.binary(Op::Xor, ifFalse, change);
}

Integer Integers::select(const Integer &condition, const Integer &ifTrue, const Integer &ifFalse) {
  if (condition.isConstant())
    return condition.bounds.low != 0 ? ifTrue : ifFalse;
  const Bounds both = join(ifTrue.bounds, ifFalse.bounds);
  const Word first = toWord(ifTrue, widthOf(both));
  const Word second = toWord(ifFalse, widthOf(both));
  return fromWord(selectWord(condition, first, second), both,
                  condition.secret || ifTrue.secret || ifFalse.secret);
}

Integer Integers::reveal(const Integer &condition) {
  if (!builder_.machine().usesCodes() || !condition.secret)
    return condition;
  return fromWord(builder_.reveal(condition.word), {0, 1}, true);
}

Integer Integers::bitOf(const Integer &value, unsigned position) {
  const unsigned bits = builder_.machine().wordBits;
  const unsigned inWord = position % bits;
  const Word part =
      builder_.resize(builder_.binary(Op::ShiftRight, value.word, position - inWord), bits);
  Integer bit = fromMask(topBitMask(builder_.binary(Op::ShiftLeft, part, bits - 1 - inWord)));
  bit.secret &= value.secret;
  return bit;
}

void Integers::forEach(Bounds bounds, llvm::function_ref<void(const Integer &)> body) {
  if (bounds.low >= bounds.high) {
    if (bounds.low == bounds.high)
      body(constant(bounds.low));
    return;
  }
  const unsigned bits = widthOf(bounds);
  const Address counter{builder_.addScalar("n", bits)};
  builder_.store(counter, toWord(constant(bounds.low), bits));
  builder_.loop([&] {
    const Word current = builder_.load(counter);
    body(fromWord(current, bounds, false));
    // The barrier keeps a compiler from rewriting the loop's test in terms of a secret.
    const Word next = builder_.barrier(builder_.binary(Op::Add, current, 1));
    builder_.store(counter, next);
    const Word done = builder_.binary(Op::Equal, next, static_cast<std::uint64_t>(bounds.high + 1));
    builder_.exitUnless(builder_.binary(Op::Xor, done, 1));
  });
}

} // namespace atomc::lower
