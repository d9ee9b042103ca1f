#include "coded.h"

void ATOMC_FN(pick_of_three)(atomc_limb *total, const atomc_limb *first, const atomc_limb *second,
                             const atomc_limb *third, const uint8_t *codes, uint32_t *stream,
                             const atomc_modulus *m) {
  ATOMC_FN(blend)(total, first, second, third, 3, codes, NULL, stream, m);
  ATOMC_FN(reduce_spans)(total, ATOMC_PAD_OF(total), stream, m);
}
