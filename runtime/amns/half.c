#include "polynomial.h"

/* Making every coefficient even would take most of a reduction, and leave the result unreduced. */
void ATOMC_FN(half)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  ATOMC_FN(scale)(r, a, AMNS_HALF, m);
}
