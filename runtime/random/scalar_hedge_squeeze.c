#include "limb.h"
#include "random.h"

void ATOMC_FN(scalar_hedge_squeeze)(atomc_limb *r, size_t size, uint32_t *chain) {
  uint32_t block[16];
  for (size_t i = 0; i < size / 4; i++) {
    if (i % 16 == 0) {
      ATOMC_FN(chacha_block)(block, chain);
      chain[8]++;
    }
    uint32_t word = block[i % 16];
#if ATOMC_LIMB_BITS == 64
    r[i / 2] = i % 2 ? r[i / 2] | (atomc_limb)word << 32 : word;
#else
    for (uint8_t j = 0; j < 32 / ATOMC_LIMB_BITS; j++, word = word >> ATOMC_TOP_BIT >> 1)
      *r++ = atomc_opaque((atomc_limb)word);
#endif
  }
}
