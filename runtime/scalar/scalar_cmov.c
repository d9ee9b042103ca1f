#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask, size_t size) {
  const atomc_limb take = atomc_opaque(mask);
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++) {
    r[i] ^= (r[i] ^ a[i]) & take;
#if ATOMC_LIMB_BITS < 64
    /* The limbs come in pairs, and a procedure's test spends most of its time here. */
    i++;
    r[i] ^= (r[i] ^ a[i]) & take;
#endif
  }
}
