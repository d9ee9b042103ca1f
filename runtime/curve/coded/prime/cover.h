/* The larger a chosen coordinate x, the likelier x + pad is to reach the bound n of the elements,
   so no mask and no carry may say whether it does. With B bits in n, a span holds

     x + pad + (2^B - n) + cover * 2^B.

   Its high part, from bit B on, is the fresh cover, or one more if n is reached. */
#ifndef ATOMC_COVER_H
#define ATOMC_COVER_H

#include "coded.h"

#define ATOMC_COVER(pad) ATOMC_FACTOR((uint32_t)(pad)[0] << 16)

#define ATOMC_POWER_LIMB (ATOMC_BOUND_BITS / ATOMC_LIMB_BITS)
#define ATOMC_POWER_SHIFT (ATOMC_BOUND_BITS % ATOMC_LIMB_BITS)

/* x = (x modulo 2^B) + high * 2^B, in so many limbs. */
ATOMC_INLINE void atomc_set_high(atomc_limb *x, size_t limbs, atomc_limb high) {
  for (size_t i = ATOMC_POWER_LIMB + 1; i < limbs; i++)
    ((volatile atomc_limb *)x)[i] = 0;
#if ATOMC_POWER_SHIFT == 0
  if (ATOMC_POWER_LIMB < limbs)
    x[ATOMC_POWER_LIMB] = high;
#else
  x[ATOMC_POWER_LIMB] &= (atomc_limb)(((atomc_limb)1 << ATOMC_POWER_SHIFT) - 1);
  x[ATOMC_POWER_LIMB] |= (atomc_limb)(high << ATOMC_POWER_SHIFT);
  if (ATOMC_POWER_LIMB + 1 < limbs)
    x[ATOMC_POWER_LIMB + 1] = (atomc_limb)(high >> (ATOMC_LIMB_BITS - ATOMC_POWER_SHIFT));
#endif
}

ATOMC_INLINE atomc_limb atomc_high(const atomc_limb *x) {
#if ATOMC_POWER_SHIFT == 0
  return x[ATOMC_POWER_LIMB];
#else
  return (atomc_limb)(x[ATOMC_POWER_LIMB] >> ATOMC_POWER_SHIFT |
                      x[ATOMC_POWER_LIMB + 1] << (ATOMC_LIMB_BITS - ATOMC_POWER_SHIFT));
#endif
}

#endif
