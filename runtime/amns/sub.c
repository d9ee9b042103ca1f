#include "polynomial.h"

void ATOMC_FN(sub)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_FN(sub_lazy)(r, a, b, m);
  ATOMC_FN(scale)(r, r, AMNS_ONE, m);
}
