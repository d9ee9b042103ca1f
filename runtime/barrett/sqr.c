#include "barrett.h"

void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  ATOMC_FN(square)(t, a);
  ATOMC_FN(reduce)(r, t, m);
}
