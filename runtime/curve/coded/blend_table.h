#ifndef ATOMC_BLEND_TABLE_H
#define ATOMC_BLEND_TABLE_H

#include "coded.h"

ATOMC_INLINE void atomc_blend_table(atomc_limb *total, const atomc_limb *table, size_t count,
                                    const uint8_t *codes, const atomc_limb *minus_sum,
                                    uint32_t *stream, const atomc_modulus *m) {
  atomc_limb own_sum[ATOMC_LIMBS];
  if (!minus_sum && count > 2) {
    ATOMC_FN(negate_sum)(own_sum, table, count);
    minus_sum = own_sum;
  }
  const atomc_limb *next = table + ATOMC_LIMBS;
  ATOMC_FN(blend)(total, table, next, next + ATOMC_LIMBS, count, codes, minus_sum, stream, m);
}

#endif
