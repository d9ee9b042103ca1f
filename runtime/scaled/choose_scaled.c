#include "factor.h"

/* r = a multiple of r for the first code, and of a for the second. They are separate arrays. */
void ATOMC_FN(choose_scaled)(atomc_limb *r, const atomc_limb *a, const uint8_t *codes,
                             const uint32_t *scale, uint32_t *stream, const atomc_modulus *m) {
  const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
  const size_t factor = (size_t)(ATOMC_LIMB_BITS == 8 ? *scale : 0x4000 + (*scale & 0x7fff));
  ATOMC_FN(sub)(r, r, a, m);
  ATOMC_FN(scale_chosen)(r, a, factor, s, codes, m);
  /* So the stream comes to depend on the secrets too. */
  stream[0] ^= r[0];
}
