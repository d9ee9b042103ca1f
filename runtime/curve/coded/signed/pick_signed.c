#include "blend_table.h"

void ATOMC_FN(pick_signed)(atomc_limb *total, const atomc_limb *table, size_t count,
                           const uint8_t *codes, const atomc_limb *minus_sum, const uint8_t *signs,
                           uint32_t *stream, const atomc_modulus *m) {
  atomc_blend_table(total, table, count, codes, minus_sum, stream, m);
  ATOMC_FN(apply_sign)(total, ATOMC_PAD_OF(total), signs, stream, m);
  ATOMC_FN(reduce_spans)(total, ATOMC_PAD_OF(total), stream, m);
}
