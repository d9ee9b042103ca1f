#include "factor.h"
#include "shares.h"

/* r = the chosen one of `count` entries, in fresh shares. The later entries follow `second`. With
   c = 2 for that entry and 1 for the others, each share is

     mask + sum of (s + c) * entry - s * sum of entries - sum of entries,

   for a fresh s, and a fresh mask that both have in common. No factor is s + 1, which would equal
   those of the other entries. */
void ATOMC_FN(shares_blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second,
                            size_t count, const uint8_t *codes, uint32_t *stream) {
  const uint8_t zero = 0;
  uint32_t mask[ATOMC_SHARE_BYTES / 4];
  atomc_limb total[ATOMC_SHARE];
  atomc_limb minus_sum[ATOMC_SHARE];
  for (size_t i = 0; i < ATOMC_SHARE_BYTES / 4; i++)
    mask[i] = ATOMC_FN(stream_next)(stream);
  for (size_t share = 0; share < 2 * ATOMC_SHARE; share += ATOMC_SHARE) {
    const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
    for (size_t i = 0; i < ATOMC_SHARE; i++) {
      total[i] = atomc_opaque(((const atomc_limb *)mask)[i]);
      minus_sum[i] = atomc_opaque(0);
    }
    const atomc_limb *entry = first + share;
    for (size_t at = 0; at < count; at++) {
      ATOMC_FN(share_add_multiple)(total, entry, s, codes + at);
      atomc_limb borrow = 0;
      for (size_t i = 0; i < ATOMC_SHARE; i++)
        minus_sum[i] = atomc_sub_borrow(minus_sum[i], entry[i], &borrow);
      entry = at == 0 ? second + share : entry + 2 * ATOMC_SHARE;
    }
    ATOMC_FN(share_add_multiple)(total, minus_sum, s, &zero);
    ATOMC_FN(share_add_multiple)(total, minus_sum, 1, &zero);
    for (size_t i = 0; i < ATOMC_SHARE; i++)
      r[share + i] = atomc_opaque(total[i]);
  }
}
