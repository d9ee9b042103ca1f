#include "slopes.h"

/* sum += the chosen entry or its negative. It is the mixed addition of Cohen, Miyaji and Ono, whose
   slope is rise / (run Z). For equal points the tangent's takes its place. */
void ATOMC_FN(add_entry)(atomc_limb *sum, const atomc_limb *table, size_t count,
                         const uint8_t *codes, const atomc_limb *minus_sum, const uint8_t *signs,
                         const atomc_limb *map, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb total[ATOMC_PICKED];
  atomc_limb run[ATOMC_BELOW_LIMBS];
  atomc_limb chord[ATOMC_BELOW_LIMBS];
  atomc_limb rise[ATOMC_BELOW_LIMBS];
  atomc_limb even[ATOMC_BELOW_LIMBS];
  atomc_limb cube[ATOMC_BELOW_LIMBS];
  atomc_limb *const x = sum;
  atomc_limb *const y = ATOMC_AT(sum, 1);
  atomc_limb *const z = ATOMC_AT(sum, 2);
  ATOMC_FN(pick_entry)(total, table, count, codes, minus_sum, signs, sum, stream, m);
  const atomc_limb neutral = ATOMC_FN(vanishes)(z, m);

  /* The pad is Z, so the next power of Z takes it off each product. */
  ATOMC_BELOW(sqr)(even, z, m);
  ATOMC_BELOW(mul)(cube, even, z, m);
  ATOMC_BELOW(mul)(run, ATOMC_PICKED_X(total), even, m);
  ATOMC_BELOW(sub)(run, run, cube, m);
  ATOMC_BELOW(sub)(run, run, x, m);
  ATOMC_BELOW(sqr)(even, even, m);
  ATOMC_BELOW(mul)(chord, ATOMC_PICKED_Y(total), cube, m);
  ATOMC_BELOW(sub)(chord, chord, even, m);
  ATOMC_BELOW(sub)(chord, chord, y, m);

  const atomc_limb same_x = ATOMC_FN(vanishes)(run, m);
  const atomc_limb equal = same_x & ATOMC_FN(vanishes)(chord, m);
  atomc_tangent(rise, x, even, map, m);
  ATOMC_BELOW(cmov)(rise, chord, (atomc_limb)~equal);
  ATOMC_BELOW(cmov)(run, y, equal);

  ATOMC_BELOW(mul)(z, z, run, m);
  ATOMC_BELOW(sqr)(even, run, m);
  ATOMC_BELOW(mul)(cube, even, run, m);
  ATOMC_BELOW(mul)(even, even, x, m);
  ATOMC_BELOW(mul)(y, y, cube, m);
  /* The cube is what the two x differ by, and equal points have a zero at hand. */
  ATOMC_BELOW(cmov)(cube, chord, equal);
  ATOMC_BELOW(sqr)(x, rise, m);
  ATOMC_BELOW(sub)(x, x, cube, m);
  ATOMC_BELOW(sub)(x, x, even, m);
  ATOMC_BELOW(sub)(x, x, even, m);
  ATOMC_BELOW(sub)(even, even, x, m);
  ATOMC_BELOW(mul)(even, even, rise, m);
  ATOMC_BELOW(sub)(y, even, y, m);

  /* Then the pad was zero. */
  ATOMC_BELOW(cmov)(x, ATOMC_PICKED_X(total), neutral);
  ATOMC_BELOW(cmov)(y, ATOMC_PICKED_Y(total), neutral);
  ATOMC_BELOW(cmov)(z, ATOMC_FIELD_ONE(m), neutral);
}
