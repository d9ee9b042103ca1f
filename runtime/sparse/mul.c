#include "carry.h"

void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  ATOMC_FN(load)(t, NULL, 0);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    atomc_limb carry = 0;
    for (size_t j = 0; j < ATOMC_LIMBS; j++)
      t[i + j] = atomc_multiply_add(a[i], b[j], t[i + j], &carry);
    t[i + ATOMC_LIMBS] = carry;
  }
  ATOMC_FN(reduce_product)(r, t, m);
}
