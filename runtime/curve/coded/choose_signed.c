#include "coded.h"

void ATOMC_FN(choose_signed)(atomc_limb *r, const atomc_limb *table, size_t count,
                             const uint8_t *codes, const atomc_limb *minus_sum,
                             const uint8_t *signs, uint32_t *stream, const atomc_modulus *m) {
  ATOMC_FN(choose_among)(r, table, count, codes, minus_sum, stream, m);
  ATOMC_FN(invert_if)(r, signs, stream, m);
}
