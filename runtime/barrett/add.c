#include "barrett.h"

void ATOMC_FN(add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_FN(trim)(r, ATOMC_FN(add_limbs)(r, a, b, ATOMC_ALL_ONES), m);
}
