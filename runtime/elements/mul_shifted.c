#include "limb.h"

/* For an arithmetic without masks of its own, g is 2. */
void ATOMC_FN(mul_shifted)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                           const atomc_modulus *m) {
  atomc_limb doubled[ATOMC_LIMBS];
  ATOMC_FN(mul)(r, a, b, m);
  for (uint8_t distance = 1; distance < 8; distance = (uint8_t)(2 * distance)) {
    ATOMC_FN(copy)(doubled, r);
    for (uint8_t i = 0; i < distance; i++)
      ATOMC_FN(add)(doubled, doubled, doubled, m);
    ATOMC_FN(cmov)(r, doubled, atomc_mask(s));
    s = atomc_opaque(s >> 1);
  }
}
