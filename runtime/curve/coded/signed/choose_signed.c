#include "coded.h"

/* The sign goes in under the pad, so that the point is rescaled only once. */
void ATOMC_FN(choose_signed)(atomc_limb *r, const atomc_limb *table, size_t count,
                             const uint8_t *codes, const atomc_limb *minus_sum,
                             const uint8_t *signs, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb total[ATOMC_WITH_PAD];
  ATOMC_FN(pick_signed)(total, table, count, codes, minus_sum, signs, stream, m);
  ATOMC_FN(lift_pad)(r, total, m);
}
