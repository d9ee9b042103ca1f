#include "barrett.h"

void ATOMC_FN(prepare)(atomc_modulus *m) {
  const unsigned bits = (unsigned)ATOMC_LIMBS * ATOMC_LIMB_BITS;
  atomc_limb *scaled = ATOMC_SCALED(m);
  atomc_limb *reciprocal = ATOMC_RECIPROCAL(m);
  atomc_limb rest[ATOMC_LIMBS];
  ATOMC_FN(copy)(scaled, m->n);
  for (unsigned i = 1; i < bits; i++) {
    const atomc_limb full = atomc_mask(atomc_top_bit(scaled[ATOMC_LIMBS - 1]));
    ATOMC_FN(add_limbs)(scaled, scaled, scaled, (atomc_limb)~full);
  }

  /* Long division of (R - 1 - N) * R + R - 1, whose next bit is always one. */
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    rest[i] = atomc_opaque((atomc_limb)~scaled[i]);
  ATOMC_FN(load)(reciprocal, NULL, 0);
  for (unsigned i = 0; i < bits; i++) {
    const atomc_limb top = ATOMC_FN(add_limbs)(rest, rest, rest, ATOMC_ALL_ONES);
    rest[0] |= 1;
    ATOMC_FN(add_limbs)(reciprocal, reciprocal, reciprocal, ATOMC_ALL_ONES);
    reciprocal[0] |= ATOMC_FN(trim)(rest, top, m) & 1;
  }
}
