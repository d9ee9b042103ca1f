#ifndef ATOMC_SCALING_H
#define ATOMC_SCALING_H

#include "barrett.h"

#define ATOMC_NUMBER_BITS ((unsigned)ATOMC_LIMBS * ATOMC_LIMB_BITS)

/* r = the multiple of a by a power of two that has its top bit set. */
ATOMC_INLINE void atomc_fill_limbs(atomc_limb *r, const atomc_limb *a) {
  ATOMC_FN(copy)(r, a);
  for (unsigned i = 1; i < ATOMC_NUMBER_BITS; i++) {
    const atomc_limb full = atomc_mask(atomc_top_bit(r[ATOMC_LIMBS - 1]));
    ATOMC_FN(add_limbs)(r, r, r, (atomc_limb)~full);
  }
}

/* Long division of (R - 1 - N) * R + R - 1, whose next bit is always one. */
ATOMC_INLINE void atomc_find_reciprocal(atomc_modulus *m) {
  const atomc_limb *scaled = ATOMC_SCALED(m);
  atomc_limb *reciprocal = ATOMC_RECIPROCAL(m);
  atomc_limb rest[ATOMC_LIMBS];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    rest[i] = atomc_opaque((atomc_limb)~scaled[i]);
  ATOMC_FN(load)(reciprocal, NULL, 0);
  for (unsigned i = 0; i < ATOMC_NUMBER_BITS; i++) {
    const atomc_limb top = ATOMC_FN(add_limbs)(rest, rest, rest, ATOMC_ALL_ONES);
    rest[0] |= 1;
    ATOMC_FN(add_limbs)(reciprocal, reciprocal, reciprocal, ATOMC_ALL_ONES);
    reciprocal[0] |= ATOMC_FN(trim)(rest, top, m) & 1;
  }
}

#endif
