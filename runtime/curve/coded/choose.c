#include "coded.h"

void ATOMC_FN(choose)(atomc_limb *r, const atomc_limb *a, const uint8_t *codes, uint32_t *stream,
                      const atomc_modulus *m) {
  atomc_limb total[ATOMC_WITH_PAD];
  ATOMC_FN(blend)(total, r, a, NULL, 2, codes, NULL, stream, m);
  ATOMC_FN(lift_pad)(r, total, ATOMC_PAD_OF(total), stream, m);
}
