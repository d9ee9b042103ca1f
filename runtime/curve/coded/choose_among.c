#include "coded.h"

void ATOMC_FN(choose_among)(atomc_limb *r, const atomc_limb *table, size_t count,
                            const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                            const atomc_modulus *m) {
  atomc_limb total[ATOMC_WITH_PAD];
  ATOMC_FN(pick_among)(total, table, count, codes, minus_sum, stream, m);
  ATOMC_FN(lift_pad)(r, total, m);
}
