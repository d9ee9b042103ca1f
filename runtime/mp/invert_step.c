#include "limb.h"

void ATOMC_FN(invert_step)(atomc_limb *x, atomc_limb *y, atomc_limb *u, atomc_limb *r,
                           const atomc_modulus *m) {
  atomc_limb unused[ATOMC_LIMBS];
  /* If x is odd, x, y = |x - y|, min(x, y). */
  const atomc_limb odd = atomc_mask(x[0]);
  const atomc_limb smaller = ATOMC_FN(sub_limbs)(unused, x, y, odd);
  ATOMC_FN(cswap)(x, y, smaller);
  ATOMC_FN(sub_limbs)(x, x, y, odd);
  ATOMC_FN(shift_right)(x, 0);

  ATOMC_FN(cswap)(u, r, smaller);
  ATOMC_FN(add_limbs)(u, u, m->n, ATOMC_FN(sub_limbs)(u, u, r, odd));
  ATOMC_FN(half)(u, u, m);
}
