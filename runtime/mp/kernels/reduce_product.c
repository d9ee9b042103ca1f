#include "carry.h"

void ATOMC_FN(reduce_product)(atomc_limb *r, atomc_limb *t, const atomc_modulus *m) {
  atomc_limb top = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const atomc_limb q = atomc_low_product(t[i], m->inverse[0]);
    atomc_limb carry = 0;
    for (size_t j = 0; j < ATOMC_LIMBS; j++)
      t[i + j] = atomc_multiply_add(q, m->n[j], t[i + j], &carry);
    t[i + ATOMC_LIMBS] = atomc_add_carry(t[i + ATOMC_LIMBS], carry, &top);
  }
  ATOMC_FN(reduce_once)(r, t + ATOMC_LIMBS, atomc_mask(top), m);
}
