#include "carry.h"

atomc_limb ATOMC_FN(add_limbs)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                               atomc_limb mask) {
  atomc_limb carry = 0;
  mask = atomc_opaque(mask);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_add_carry(a[i], b[i] & mask, &carry);
  return atomc_mask(carry);
}
