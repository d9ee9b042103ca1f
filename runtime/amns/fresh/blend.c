#include "blend.h"
#include "reduction.h"

/* The chosen element is added to a fresh Z * M, one coefficient at a time, since no carry may cross
   into the next. A product by one then reduces the sum, to a form that depends on Z. */
void ATOMC_FN(blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second, size_t count,
                     const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                     const atomc_modulus *m) {
  atomc_limb total[ATOMC_LIMBS];
  amns_word z[AMNS_N];
  for (size_t k = 0; k < AMNS_N; k++)
    amns_small_factor(z + k, k, (atomc_limb)ATOMC_FN(stream_next)(stream));
  for (size_t k = 0; k < AMNS_N; k++) {
    const size_t at = k * (AMNS_WORD_BITS / ATOMC_LIMB_BITS);
    const uint32_t draw = ATOMC_FN(stream_next)(stream);
    amns_word zero;
    amns_zero(&zero);
    amns_add_low_row(&zero, z, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_put(total, k, &zero);
    atomc_add_chosen(total + at, first + at, second + at, count, codes, minus_sum + at,
                     ATOMC_FACTOR(draw));
  }
  stream[0] ^= total[0];
  ATOMC_FN(clear)(r);
  ATOMC_FN(scale)(r, total, AMNS_ONE, m);
}
