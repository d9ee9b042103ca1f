#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_add)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                          atomc_limb mask, atomc_limb subtract) {
  const atomc_limb sign = ATOMC_FN(scalar_negative)(a, a_size);
  const atomc_limb flip = atomc_opaque(subtract);
  const atomc_limb kept = atomc_opaque(mask);
  atomc_limb carry = flip & 1;
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++) {
    const atomc_limb limb = i < a_size / ATOMC_LIMB_BYTES ? a[i] : sign;
    r[i] = atomc_add_carry(r[i], (limb & kept) ^ flip, &carry);
  }
}
