#include "slopes.h"

/* As add_entry, with no guard. Returns a mask: whether one was needed, so that the sum is lost. */
atomc_limb ATOMC_FN(try_entry)(atomc_limb *sum, const atomc_limb *table, size_t count,
                               const uint8_t *codes, const atomc_limb *minus_sum,
                               const uint8_t *signs, const atomc_limb *map, uint32_t *stream,
                               const atomc_modulus *m) {
  atomc_limb total[ATOMC_PICKED];
  atomc_limb run[ATOMC_BELOW_LIMBS];
  atomc_limb rise[ATOMC_BELOW_LIMBS];
  atomc_limb even[ATOMC_BELOW_LIMBS];
  atomc_limb cube[ATOMC_BELOW_LIMBS];
  ATOMC_KEEP(map);
  ATOMC_FN(pick_entry)(total, table, count, codes, minus_sum, signs, sum, stream, m);
  const atomc_limb neutral = ATOMC_FN(vanishes)(ATOMC_AT(sum, 2), m);
  atomc_chord(rise, run, even, cube, total, sum, m);
  const atomc_limb same_x = ATOMC_FN(vanishes)(run, m);
  const atomc_limb equal = same_x & ATOMC_FN(vanishes)(rise, m);
  atomc_widen_sum(sum, even, cube, run, m);
  atomc_finish_sum(sum, even, cube, rise, m);
  return neutral | equal;
}
