#include "barrett.h"

/* N may be even, so it is n that makes a even. */
void ATOMC_FN(half)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  ATOMC_FN(shift_right)(r, ATOMC_FN(add_limbs)(r, a, m->n, atomc_mask(a[0])));
}
