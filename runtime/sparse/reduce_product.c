#include "carry.h"
#include "signed_words.h"

/* Each word of the modulus has a carry of its own, which moves on alone once the quotient ends. */
#define ATOMC_WORD(index, sum, position, magnitude)                                                \
  if (column >= (position))                                                                        \
    sum = atomc_multiply_add(column - (position) < ATOMC_LIMBS ? t[column - (position)] : 0,       \
                             magnitude, sum, &carries[index]);

/* Montgomery's reduction by a modulus that is the sum of ATOMC_SIGNED_WORDS, less ATOMC_LOW_WORD.
   The quotient replaces the low half of t. */
void ATOMC_FN(reduce_product)(atomc_limb *r, atomc_limb *t, const atomc_modulus *m) {
  atomc_limb carries[ATOMC_WORD_COUNT];
  atomc_limb low_carry = 0;
  atomc_limb borrow = 0;
  atomc_limb plus = 0;
  /* Not an initializer, which could become a call of memset. */
  for (size_t i = 0; i < ATOMC_WORD_COUNT; i++)
    carries[i] = atomc_opaque(0);
#if ATOMC_LIMB_BITS >= 32 && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) &&               \
    (__GNUC__ >= 8 || defined(__clang__))
#pragma GCC unroll 64
#endif
  for (size_t column = 0; column <= 2 * ATOMC_LIMBS; column++) {
    atomc_limb minus = low_carry;
    plus = column < 2 * ATOMC_LIMBS ? t[column] : 0;
    low_carry = 0;
    ATOMC_SIGNED_WORDS
    plus = ATOMC_SUBTRACTS ? atomc_sub_borrow(plus, minus, &borrow) : plus;
    if (column < ATOMC_LIMBS) {
      plus = atomc_low_product(plus, ATOMC_LOW_INVERSE);
      atomc_multiply_add(plus, ATOMC_LOW_WORD, 0, &low_carry);
    }
    if (column < 2 * ATOMC_LIMBS)
      t[column] = plus;
  }
  ATOMC_FN(reduce_once)(r, t + ATOMC_LIMBS, atomc_mask(plus), m);
}
