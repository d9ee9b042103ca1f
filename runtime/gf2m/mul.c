#include "carryless.h"

/* Karatsuba's identity on every pair of limbs, as Weimerskirch and Paar arrange it. The product of
   a[i] and b[i] belongs in each of the columns from i to i + ATOMC_LIMBS - 1. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  ATOMC_KEEP(m);
  ATOMC_FN(load)(t, NULL, 0);
  t[ATOMC_LIMBS] = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    atomc_add_carryless(t + i, a[i], b[i]);
  for (size_t i = 1; i <= ATOMC_LIMBS; i++)
    t[i] ^= t[i - 1];
  const atomc_limb all = t[ATOMC_LIMBS];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    t[ATOMC_LIMBS + i] = all ^ t[i];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    for (size_t j = i + 1; j < ATOMC_LIMBS; j++)
      atomc_add_carryless(t + i + j, a[i] ^ a[j], b[i] ^ b[j]);
  ATOMC_FN(reduce)(r, t);
}
