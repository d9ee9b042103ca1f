#include "mapped.h"

/* sum = the chosen entry or its negative, with a fresh Z. The products take the pad off. */
void ATOMC_FN(start_sum)(atomc_limb *sum, const atomc_limb *table, size_t count,
                         const uint8_t *codes, const atomc_limb *minus_sum, const uint8_t *signs,
                         const atomc_limb *map, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb total[ATOMC_PICKED];
  atomc_limb power[ATOMC_BELOW_LIMBS];
  atomc_limb *const y = ATOMC_AT(sum, 1);
  atomc_limb *const z = ATOMC_AT(sum, 2);
  ATOMC_KEEP(map);
  for (size_t i = 0; i < 3; i++)
    ATOMC_FN(draw_unit)(ATOMC_AT(sum, i), stream, m);
  ATOMC_FN(pick_entry)(total, table, count, codes, minus_sum, signs, sum, stream, m);
  ATOMC_BELOW(sqr)(power, z, m);
  ATOMC_BELOW(mul)(sum, ATOMC_PICKED_X(total), power, m);
  ATOMC_BELOW(mul)(power, power, z, m);
  ATOMC_BELOW(sub)(sum, sum, power, m);
  ATOMC_BELOW(mul)(y, ATOMC_PICKED_Y(total), power, m);
  ATOMC_BELOW(mul)(power, power, z, m);
  ATOMC_BELOW(sub)(y, y, power, m);
}
