#include "carry.h"

/* The products of two different limbs once, doubled, plus the squares. */
void ATOMC_FN(square)(atomc_limb *t, const atomc_limb *a) {
  ATOMC_FN(load)(t, NULL, 0);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    atomc_limb carry = 0;
    for (size_t j = i + 1; j < ATOMC_LIMBS; j++)
      t[i + j] = atomc_multiply_add(a[i], a[j], t[i + j], &carry);
    t[i + ATOMC_LIMBS] = carry;
  }
  atomc_limb shifted_out = 0;
  atomc_limb overflow = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const atomc_limb low = atomc_add_carry(t[2 * i], t[2 * i], &shifted_out);
    const atomc_limb high = atomc_add_carry(t[2 * i + 1], t[2 * i + 1], &shifted_out);
    atomc_limb carry = overflow;
    overflow = 0;
    t[2 * i] = atomc_multiply_add(a[i], a[i], low, &carry);
    t[2 * i + 1] = atomc_add_carry(high, carry, &overflow);
  }
}
