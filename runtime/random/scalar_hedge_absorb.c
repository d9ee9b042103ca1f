#include "limb.h"
#include "random.h"

ATOMC_INLINE uint32_t atomc_word_of(const atomc_limb *a, size_t i) {
#if ATOMC_LIMB_BITS == 64
  return (uint32_t)(i % 2 ? a[i / 2] >> 32 : a[i / 2]);
#else
  const size_t limbs = 32 / ATOMC_LIMB_BITS;
  uint32_t word = 0;
  for (size_t j = limbs; j-- > 0;)
    word = word << ATOMC_TOP_BIT << 1 | a[i * limbs + j];
  return word;
#endif
}

void ATOMC_FN(scalar_hedge_absorb)(uint32_t *chain, const atomc_limb *a, size_t words,
                                   size_t width) {
  uint32_t *const part = width == 8 ? chain : chain + 8;
  for (size_t done = 0; done < words; ATOMC_FN(hedge_step)(chain))
    for (size_t i = 0; i < width && done < words; i++)
      part[i] ^= atomc_word_of(a, done++);
}
