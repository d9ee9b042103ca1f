#include "gf2m.h"

void ATOMC_FN(add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_KEEP(m);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_opaque(a[i] ^ b[i]);
}
