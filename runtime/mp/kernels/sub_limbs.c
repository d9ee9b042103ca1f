#include "carry.h"

atomc_limb ATOMC_FN(sub_limbs)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                               atomc_limb mask) {
  atomc_limb borrow = 0;
  mask = atomc_opaque(mask);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_sub_borrow(a[i], b[i] & mask, &borrow);
  return atomc_mask(borrow);
}
