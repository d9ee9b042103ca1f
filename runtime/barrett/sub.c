#include "barrett.h"

void ATOMC_FN(sub)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_FN(add_limbs)(r, r, ATOMC_SCALED(m), ATOMC_FN(sub_limbs)(r, a, b, ATOMC_ALL_ONES));
}
