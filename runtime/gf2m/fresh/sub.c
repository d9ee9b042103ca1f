#include "mixed_radix.h"

void ATOMC_FN(sub)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_FN(add)(r, a, b, m);
}
