#include "barrett.h"

/* t = the lowest `length` limbs of a * b: one number's worth, or two. */
void ATOMC_FN(multiply)(atomc_limb *t, const atomc_limb *a, const atomc_limb *b, size_t length) {
  ATOMC_FN(load)(t, NULL, 0);
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const size_t count = length > ATOMC_LIMBS ? ATOMC_LIMBS : ATOMC_LIMBS - i;
    const atomc_limb factor = a[i];
    atomc_limb *row = t + i;
    atomc_limb carry = 0;
    for (size_t j = 0; j < count; j++)
      row[j] = atomc_multiply_add(factor, b[j], row[j], &carry);
    if (length > ATOMC_LIMBS)
      row[ATOMC_LIMBS] = carry;
  }
}
