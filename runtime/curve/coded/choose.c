#include "coded.h"

void ATOMC_FN(choose)(atomc_limb *r, const atomc_limb *a, const uint8_t *codes, uint32_t *stream,
                      const atomc_modulus *m) {
  atomc_limb total[ATOMC_WITH_PAD];
  ATOMC_FN(pick_of_two)(total, r, a, codes, stream, m);
  ATOMC_FN(lift_pad)(r, total, m);
}
