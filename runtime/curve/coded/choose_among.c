#include "coded.h"

void ATOMC_FN(choose_among)(atomc_limb *r, const atomc_limb *table, size_t count,
                            const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                            const atomc_modulus *m) {
  atomc_limb total[ATOMC_LIMBS];
  atomc_limb pad[ATOMC_BELOW_LIMBS];
  const atomc_limb *next = table + ATOMC_LIMBS;
  ATOMC_FN(blend)(total, pad, table, next, next + ATOMC_LIMBS, count, codes, minus_sum, stream, m);
  ATOMC_FN(lift_pad)(r, total, pad, stream, m);
}
