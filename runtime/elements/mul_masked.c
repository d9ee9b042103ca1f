#include "limb.h"

/* For an arithmetic without masks of its own, f is 1/2. */
void ATOMC_FN(mul_masked)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                          atomc_limb t, const atomc_modulus *m) {
  atomc_limb halved[ATOMC_LIMBS];
  ATOMC_FN(mul_shifted)(r, a, b, s, m);
  ATOMC_FN(half)(halved, r, m);
  ATOMC_FN(cmov)(r, halved, atomc_mask(t));
}
