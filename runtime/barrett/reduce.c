#include "barrett.h"

/* r = t mod N, for two numbers t whose upper one is below N. This is Barrett's method in the form
   of Moeller and Granlund, with a whole number as the word: the estimate of the quotient is off by
   at most one either way, and its fraction tells which. */
void ATOMC_FN(reduce)(atomc_limb *r, const atomc_limb *t, const atomc_modulus *m) {
  atomc_limb fraction[2 * ATOMC_LIMBS];
  atomc_limb *quotient = fraction + ATOMC_LIMBS;
  atomc_limb multiple[ATOMC_LIMBS];
  ATOMC_FN(multiply)(fraction, t + ATOMC_LIMBS, ATOMC_RECIPROCAL(m), 2 * ATOMC_LIMBS);
  atomc_limb carry = 0;
  for (size_t i = 0; i < 2 * ATOMC_LIMBS; i++)
    fraction[i] = atomc_add_carry(fraction[i], t[i], &carry);

  /* t - (quotient + 1) * N modulo R. */
  ATOMC_FN(multiply)(multiple, quotient, ATOMC_SCALED(m), ATOMC_LIMBS);
  ATOMC_FN(sub_limbs)(r, t, multiple, ATOMC_ALL_ONES);
  ATOMC_FN(sub_limbs)(r, r, ATOMC_SCALED(m), ATOMC_ALL_ONES);
  const atomc_limb negative = ATOMC_FN(sub_limbs)(multiple, fraction, r, ATOMC_ALL_ONES);
  ATOMC_FN(add_limbs)(r, r, ATOMC_SCALED(m), negative);
  ATOMC_FN(trim)(r, 0, m);
}
