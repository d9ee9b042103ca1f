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

/* The rest is the mixed addition of Cohen, Miyaji and Ono, in three steps.
   The chord from a sum to what pick_entry has given has the slope rise / (run Z). The pad is Z, so
   the next power of Z takes it off each product. It leaves Z^4 in `even`. */
ATOMC_INLINE void atomc_chord(atomc_limb *rise, atomc_limb *run, atomc_limb *even, atomc_limb *cube,
                              const atomc_limb *total, const atomc_limb *sum,
                              const atomc_modulus *m) {
  ATOMC_BELOW(sqr)(even, ATOMC_AT(sum, 2), m);
  ATOMC_BELOW(mul)(cube, even, ATOMC_AT(sum, 2), m);
  ATOMC_BELOW(mul)(run, ATOMC_PICKED_X(total), even, m);
  ATOMC_BELOW(sub)(run, run, cube, m);
  ATOMC_BELOW(sub)(run, run, sum, m);
  ATOMC_BELOW(sqr)(even, even, m);
  ATOMC_BELOW(mul)(rise, ATOMC_PICKED_Y(total), cube, m);
  ATOMC_BELOW(sub)(rise, rise, even, m);
  ATOMC_BELOW(sub)(rise, rise, ATOMC_AT(sum, 1), m);
}

/* Multiplies the sum's Z by the run. Its new X goes to `even`, and the cube of the run, by which
   the other point's X is larger, to `cube`. */
ATOMC_INLINE void atomc_widen_sum(atomc_limb *sum, atomc_limb *even, atomc_limb *cube,
                                  const atomc_limb *run, const atomc_modulus *m) {
  ATOMC_BELOW(mul)(ATOMC_AT(sum, 2), ATOMC_AT(sum, 2), run, m);
  ATOMC_BELOW(sqr)(even, run, m);
  ATOMC_BELOW(mul)(cube, even, run, m);
  ATOMC_BELOW(mul)(even, even, sum, m);
  ATOMC_BELOW(mul)(ATOMC_AT(sum, 1), ATOMC_AT(sum, 1), cube, m);
}

ATOMC_INLINE void atomc_finish_sum(atomc_limb *sum, atomc_limb *even, const atomc_limb *cube,
                                   const atomc_limb *rise, const atomc_modulus *m) {
  ATOMC_BELOW(sqr)(sum, rise, m);
  ATOMC_BELOW(sub)(sum, sum, cube, m);
  ATOMC_BELOW(sub)(sum, sum, even, m);
  ATOMC_BELOW(sub)(sum, sum, even, m);
  ATOMC_BELOW(sub)(even, even, sum, m);
  ATOMC_BELOW(mul)(even, even, rise, m);
  ATOMC_BELOW(sub)(ATOMC_AT(sum, 1), even, ATOMC_AT(sum, 1), m);
}

#endif
