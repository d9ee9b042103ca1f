#include "handover.h"

void ATOMC_FN(product)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                       const atomc_modulus *m) {
  if (b)
    ATOMC_FN(mul)(r, a, b, m);
  else
    ATOMC_FN(sqr)(r, a, m);
}
