#ifndef ATOMC_SLOPES_H
#define ATOMC_SLOPES_H

#include "mapped.h"

/* rise = (3 X^2 + a Z^4) / 2, so that the tangent has the slope rise / (Y Z). It overwrites Z^4. */
ATOMC_INLINE void atomc_tangent(atomc_limb *rise, const atomc_limb *x, atomc_limb *z4,
                                const atomc_limb *map, const atomc_modulus *m) {
  ATOMC_BELOW(sqr)(rise, x, m);
#if ATOMC_A_IS_ZERO
  (void)map;
  ATOMC_BELOW(half)(z4, rise, m);
#else
  ATOMC_BELOW(mul)(z4, z4, ATOMC_AT(map, 2), m);
  ATOMC_BELOW(add)(z4, z4, rise, m);
  ATOMC_BELOW(half)(z4, z4, m);
#endif
  ATOMC_BELOW(add)(rise, rise, z4, m);
}

#endif
