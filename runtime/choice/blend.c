#include "blend.h"

/* For elements that have one form each. It hides the codes, but r is the very entry. */
void ATOMC_FN(blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second, size_t count,
                     const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint32_t draw = ATOMC_FN(stream_next)(stream);
  atomc_limb total[ATOMC_LIMBS];
  (void)m;
  ATOMC_FN(clear)(total);
  atomc_add_chosen(total, first, second, count, codes, minus_sum, ATOMC_FACTOR(draw));
  stream[0] ^= total[0];
  ATOMC_FN(clear)(r);
  ATOMC_FN(copy)(r, total);
}
