#include "carry.h"

/* Montgomery's product, with the multiplication and the reduction in one pass. t stays below 2n. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb t[ATOMC_LIMBS];
  atomc_limb top = 0;
  ATOMC_FN(load)(t, NULL, 0);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    atomc_limb product_carry = 0;
    atomc_limb reduction_carry = 0;
    atomc_limb sum = atomc_multiply_add(a[i], b[0], t[0], &product_carry);
    const atomc_limb q = atomc_low_product(sum, m->inverse[0]);
    atomc_multiply_add(q, m->n[0], sum, &reduction_carry);
    for (size_t j = 1; j < ATOMC_LIMBS; j++) {
      sum = atomc_multiply_add(a[i], b[j], t[j], &product_carry);
      t[j - 1] = atomc_multiply_add(q, m->n[j], sum, &reduction_carry);
    }
    t[ATOMC_LIMBS - 1] = atomc_add_carry(product_carry, reduction_carry, &top);
  }
  ATOMC_FN(reduce_once)(r, t, atomc_mask(top), m);
}
