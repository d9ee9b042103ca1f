#include "limb.h"

void ATOMC_FN(choose)(atomc_limb *r, const atomc_limb *a, const uint8_t *codes, uint32_t *stream,
                      const atomc_modulus *m) {
  atomc_limb minus_sum[ATOMC_LIMBS];
  ATOMC_FN(negate_sum)(minus_sum, r, 1);
  ATOMC_FN(take_away)(minus_sum, a);
  ATOMC_FN(blend)(r, r, a, 2, codes, minus_sum, stream, m);
}
