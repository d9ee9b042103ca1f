#include "coded.h"

/* A shifted point is never flagged, so no guard selects, and none discards a faulty sum. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(finite_mul)(r, a, b, m));
}
