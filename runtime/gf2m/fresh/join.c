#include "mixed_radix.h"

/* r = k * v + t, as a residue of the field below. */
void ATOMC_FN(join)(atomc_limb *r, const atomc_limb *v, atomc_limb t) {
  atomc_limb wide[2 * ATOMC_BELOW_LIMBS];
  for (size_t i = 0; i < ATOMC_BELOW_LIMBS; i++) {
    wide[i] = t ^ atomc_radix_low(v[i]);
    wide[ATOMC_BELOW_LIMBS + i] = atomc_opaque(0);
    t = atomc_radix_high(v[i]);
  }
  wide[ATOMC_BELOW_LIMBS] = t;
  ATOMC_BELOW(reduce)(r, wide);
}
