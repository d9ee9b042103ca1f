#pragma once

#include "lower/bounds.h"
#include "lower/builder.h"

namespace atomc::lower {

/// A mathematical integer in a word that is wide enough for its bounds.
struct Integer {
  Word word;
  Bounds bounds;
  bool secret = false;
  /// For a 0 or 1, its negation as a mask, where that was computed anyway.
  std::optional<Word> mask;

  bool isConstant() const { return bounds.isSingle(); }
};

/// Exact integer arithmetic, in words. An operation on a secret has no branch, needs no library
/// helper, and hides its masks from the compiler. `result` always bounds the true result; a
/// condition is 0 or 1.
class Integers {
public:
  explicit Integers(Builder &builder) : builder_(builder) {}

  Builder &builder() { return builder_; }
  /// The width at which integers within these bounds are computed.
  unsigned widthOf(Bounds bounds) const;

  Integer constant(Wide value) const;
  /// The integer within `bounds` that a word holds.
  Integer fromWord(Word word, Bounds bounds, bool secret);
  /// The condition that a secret mask is set.
  Integer fromMask(Word mask);
  /// The value modulo 2^bits.
  Word toWord(const Integer &value, unsigned bits);
  /// The same value, known to be within `bounds` too.
  Integer narrow(const Integer &value, Bounds bounds);
  /// All ones if the condition holds, else zero.
  Word maskOf(const Integer &condition, unsigned bits);

  /// Add, Subtract, And, Or or Xor.
  Integer apply(Op op, const Integer &left, const Integer &right, Bounds result);
  Integer add(const Integer &left, const Integer &right);
  Integer multiply(const Integer &left, const Integer &right, Bounds result);
  /// Rounds down.
  Integer divide(const Integer &left, const Integer &right, Bounds result);
  /// Has the sign of `right`.
  Integer modulo(const Integer &left, const Integer &right, Bounds result);
  Integer shiftLeft(const Integer &value, const Integer &count, Bounds result);
  Integer shiftRight(const Integer &value, const Integer &count, Bounds result);
  /// ShiftLeft or ShiftRight of a word, by the count modulo its width.
  Word shiftWord(Op op, Word word, const Integer &count);

  Integer equal(const Integer &left, const Integer &right);
  Integer less(const Integer &left, const Integer &right);
  Integer isNonZero(const Integer &value);
  Integer invert(const Integer &condition);
  Integer select(const Integer &condition, const Integer &ifTrue, const Integer &ifFalse);
  Word selectWord(const Integer &condition, Word ifTrue, Word ifFalse);
  /// A condition that may show in a power trace, as a status or a declared leak does. It stays as
  /// secret as it was for the flow.
  Integer reveal(const Integer &condition);
  /// The condition that one bit of a value is set.
  Integer bitOf(const Integer &value, unsigned position);

  /// Loops over the integers within the bounds, upwards.
  void forEach(Bounds bounds, llvm::function_ref<void(const Integer &)> body);

private:
  struct Division {
    Word quotient;
    Word remainder;
  };

  /// A mask of the machine's word width: whether the top bit is set.
  Word topBitMask(Word word);
  /// A mask of the given width: whether the value is negative.
  Word signMask(const Integer &value, unsigned bits);
  /// The word negated if the mask is set.
  Word negateIf(Word word, Word mask);
  Word multiplyBySteps(Word multiplicand, Word multiplier, unsigned multiplierBits);
  std::optional<Division> divideByReciprocal(Word dividend, Wide largest, Wide divisor);
  Division divideBySteps(Word dividend, Wide largest, Word divisor);
  Division divideRoundingDown(const Integer &left, const Integer &right);

  Builder &builder_;
};

} // namespace atomc::lower
