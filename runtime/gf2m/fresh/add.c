#include "mixed_radix.h"

void ATOMC_FN(add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_REMAINDER(r) = ATOMC_REMAINDER(a) ^ ATOMC_REMAINDER(b);
  ATOMC_BELOW(add)(r, a, b, m);
}
