#include "gf2m.h"

/* Moves each bit of the low half of a limb to twice its position. */
ATOMC_INLINE atomc_limb atomc_spread(atomc_limb x) {
  x &= ATOMC_ALL_ONES >> ATOMC_LIMB_BITS / 2;
#if ATOMC_LIMB_BITS > 32
  x = (x | x << 16) & ATOMC_ALL_ONES / 0x10001;
#endif
#if ATOMC_LIMB_BITS > 16
  x = (x | x << 8) & ATOMC_ALL_ONES / 0x101;
#endif
#if ATOMC_LIMB_BITS > 8
  x = (atomc_limb)((x | x << 4) & ATOMC_ALL_ONES / 0x11);
#endif
  x = (atomc_limb)((x | x << 2) & ATOMC_ALL_ONES / 5);
  return (atomc_limb)((x | x << 1) & ATOMC_ALL_ONES / 3);
}

void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  ATOMC_KEEP(m);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    t[2 * i] = atomc_spread(a[i]);
    t[2 * i + 1] = atomc_spread((atomc_limb)(a[i] >> ATOMC_LIMB_BITS / 2));
  }
  ATOMC_FN(reduce)(r, t);
}
