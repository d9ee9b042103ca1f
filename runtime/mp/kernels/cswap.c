#include "limb.h"

void ATOMC_FN(cswap)(atomc_limb *a, atomc_limb *b, atomc_limb mask) {
  mask = atomc_opaque(mask);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const atomc_limb difference = (a[i] ^ b[i]) & mask;
    a[i] ^= difference;
    b[i] ^= difference;
  }
}
