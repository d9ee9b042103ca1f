#include "slopes.h"

/* sum += the chosen entry or its negative. For equal points the tangent takes the chord's place. */
void ATOMC_FN(add_entry)(atomc_limb *sum, const atomc_limb *table, size_t count,
                         const uint8_t *codes, const atomc_limb *minus_sum, const uint8_t *signs,
                         const atomc_limb *map, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb total[ATOMC_PICKED];
  atomc_limb run[ATOMC_BELOW_LIMBS];
  atomc_limb chord[ATOMC_BELOW_LIMBS];
  atomc_limb rise[ATOMC_BELOW_LIMBS];
  atomc_limb even[ATOMC_BELOW_LIMBS];
  atomc_limb cube[ATOMC_BELOW_LIMBS];
  atomc_limb *const y = ATOMC_AT(sum, 1);
  atomc_limb *const z = ATOMC_AT(sum, 2);
  ATOMC_FN(pick_entry)(total, table, count, codes, minus_sum, signs, sum, stream, m);
  const atomc_limb neutral = ATOMC_FN(vanishes)(z, m);
  atomc_chord(chord, run, even, cube, total, sum, m);
  const atomc_limb same_x = ATOMC_FN(vanishes)(run, m);
  const atomc_limb equal = same_x & ATOMC_FN(vanishes)(chord, m);
  atomc_tangent(rise, sum, even, map, m);
  ATOMC_BELOW(cmov)(rise, chord, (atomc_limb)~equal);
  ATOMC_BELOW(cmov)(run, y, equal);
  atomc_widen_sum(sum, even, cube, run, m);
  /* Equal points have equal X, and a zero at hand. */
  ATOMC_BELOW(cmov)(cube, chord, equal);
  atomc_finish_sum(sum, even, cube, rise, m);
  /* Then the pad was zero. */
  ATOMC_BELOW(cmov)(sum, ATOMC_PICKED_X(total), neutral);
  ATOMC_BELOW(cmov)(y, ATOMC_PICKED_Y(total), neutral);
  ATOMC_BELOW(cmov)(z, ATOMC_FIELD_ONE(m), neutral);
}
