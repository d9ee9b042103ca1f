#include "coded.h"

void ATOMC_FN(choose)(atomc_limb *r, const atomc_limb *a, const uint8_t *codes, uint32_t *stream,
                      const atomc_modulus *m) {
  atomc_limb total[ATOMC_LIMBS];
  atomc_limb pad[ATOMC_BELOW_LIMBS];
  ATOMC_FN(blend)(total, pad, r, a, NULL, 2, codes, NULL, stream, m);
  ATOMC_FN(lift_pad)(r, total, pad, stream, m);
}
