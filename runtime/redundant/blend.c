#include "redundant.h"

/* r = the chosen one of `count` entries plus a fresh multiple q * n. The later entries follow
   `second`. With c = 2 for that entry and 1 for the others, this is

     q * n + sum of (s + c) * entry - (s + 1) * sum of entries,

   for a fresh s. Every entry goes through the same steps with a factor that is as good as uniform,
   and the chosen one is never alone in a register. */
void ATOMC_FN(blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second, size_t count,
                     const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint8_t zero = 0;
  const uint32_t draw = ATOMC_FN(stream_next)(stream);
  const atomc_limb s = ATOMC_FACTOR(draw);
  atomc_limb total[ATOMC_LIMBS + 1];
  for (size_t i = 0; i <= ATOMC_LIMBS; i++)
    ((volatile atomc_limb *)total)[i] = 0;
  ATOMC_FN(add_multiple)(total, ATOMC_STRIDE(m), (atomc_limb)(uint16_t)draw, &zero);
#if ATOMC_LIMB_BITS == 8
  ATOMC_FN(add_multiple)(total + 1, ATOMC_STRIDE(m), (atomc_limb)(draw >> 8), &zero);
#endif
  ATOMC_FN(add_multiple)(total, first, s, codes);
  for (size_t i = 1; i < count; i++, second += ATOMC_LIMBS)
    ATOMC_FN(add_multiple)(total, second, s, codes + i);
  ATOMC_FN(add_multiple)(total, minus_sum, (atomc_limb)(s + 1), &zero);
  /* So the stream comes to depend on the secrets too. */
  stream[0] ^= total[0];
  const atomc_limb *wide = ATOMC_WIDE(m)->n;
  ATOMC_FN(add_limbs)(r, total, wide, ATOMC_FN(sub_limbs)(total, total, wide, ATOMC_ALL_ONES));
}
