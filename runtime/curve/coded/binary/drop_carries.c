#include "coded.h"

/* Turns x + pad into x ^ pad by Goubin's conversion, in which the carries are masked: they would
   tell of x. As ~x = ~(x + pad) + pad, the carries are those of that sum. */
void ATOMC_FN(drop_carries)(atomc_limb *x, const atomc_limb *pad, uint32_t *stream) {
  atomc_limb mask_in = 0;
  atomc_limb carry_in = 0;
  for (size_t i = 0; i < ATOMC_BELOW_LIMBS; i++) {
    const atomc_limb a = atomc_opaque((atomc_limb)~x[i]);
    const atomc_limb b = pad[i];
    const atomc_limb mask = (atomc_limb)ATOMC_FN(stream_next)(stream);
    const atomc_limb shifted = atomc_opaque((atomc_limb)(mask << 1 | mask_in));
    atomc_limb fixed = atomc_opaque(mask ^ (a & b));
    fixed = atomc_opaque(fixed ^ (shifted & a));
    fixed = atomc_opaque(fixed ^ (shifted & b));
    /* Each pass makes one more of the carries right, all of which are under `mask`. */
    atomc_limb carries = mask;
    for (uint8_t pass = 0; pass < ATOMC_LIMB_BITS; pass++) {
      const atomc_limb in = atomc_opaque((atomc_limb)(carries << 1 | carry_in));
      carries = atomc_opaque(atomc_opaque(fixed ^ (in & a)) ^ (in & b));
    }
    x[i] = atomc_opaque(x[i] ^ shifted) ^ (atomc_limb)(carries << 1 | carry_in);
    mask_in = mask >> ATOMC_TOP_BIT;
    carry_in = carries >> ATOMC_TOP_BIT;
  }
}
