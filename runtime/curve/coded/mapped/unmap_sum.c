#include "mapped.h"

/* r = the sum as a point of the curve itself, where its Z is u times as large. */
void ATOMC_FN(unmap_sum)(atomc_limb *r, const atomc_limb *a, const atomc_limb *map,
                         const atomc_modulus *m) {
  ATOMC_BELOW(copy)(r, a);
  ATOMC_BELOW(copy)(r + ATOMC_SPAN, ATOMC_AT(a, 1));
  ATOMC_BELOW(mul)(r + 2 * ATOMC_SPAN, ATOMC_AT(a, 2), ATOMC_AT(map, 3), m);
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(vanishes)(ATOMC_AT(a, 2), m));
}
