#include "redundant.h"

void ATOMC_FN(add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_BELOW(add)(r, a, b, ATOMC_WIDE(m));
}
