#include "slopes.h"

/* The new Z is Y Z, so the neutral element and a point of order 2 need no guard. */
void ATOMC_FN(double_sum)(atomc_limb *r, const atomc_limb *a, const atomc_limb *map,
                          const atomc_modulus *m) {
  atomc_limb rise[ATOMC_BELOW_LIMBS];
  atomc_limb t[ATOMC_BELOW_LIMBS];
  atomc_limb *const y = ATOMC_AT(r, 1);
#if !ATOMC_A_IS_ZERO
  ATOMC_BELOW(sqr)(t, ATOMC_AT(a, 2), m);
  ATOMC_BELOW(sqr)(t, t, m);
#endif
  atomc_tangent(rise, a, t, map, m);
  ATOMC_BELOW(mul)(ATOMC_AT(r, 2), ATOMC_AT(a, 1), ATOMC_AT(a, 2), m);
  ATOMC_BELOW(sqr)(y, ATOMC_AT(a, 1), m);
  ATOMC_BELOW(mul)(t, a, y, m);
  ATOMC_BELOW(sqr)(y, y, m);
  ATOMC_BELOW(sqr)(r, rise, m);
  ATOMC_BELOW(sub)(r, r, t, m);
  ATOMC_BELOW(sub)(r, r, t, m);
  ATOMC_BELOW(sub)(t, t, r, m);
  ATOMC_BELOW(mul)(t, t, rise, m);
  ATOMC_BELOW(sub)(y, t, y, m);
}
