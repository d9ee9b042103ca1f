#include "limb.h"

void ATOMC_FN(choose_among)(atomc_limb *r, const atomc_limb *table, size_t count,
                            const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                            const atomc_modulus *m) {
  if (!minus_sum) {
    ATOMC_FN(negate_sum)(r, table, count);
    minus_sum = r;
  }
  ATOMC_FN(blend)(r, table, table + ATOMC_LIMBS, count, codes, minus_sum, stream, m);
}
