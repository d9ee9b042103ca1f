#include "barrett.h"

void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  ATOMC_FN(multiply)(t, a, b, 2 * ATOMC_LIMBS);
  ATOMC_FN(reduce)(r, t, m);
}
