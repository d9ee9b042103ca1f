#include "gcd.h"

atomc_limb ATOMC_FN(hensel_step)(atomc_limb *q, atomc_limb *x, const atomc_limb *y,
                                 atomc_limb inverse) {
  const atomc_limb digit = atomc_low_product(x[0], inverse);
  atomc_limb carry = 0;
  const atomc_limb lowest = atomc_multiply_add(digit, y[0], x[0], &carry);
  for (size_t i = 1; i < ATOMC_LIMBS; i++) {
    x[i - 1] = atomc_multiply_add(digit, y[i], x[i], &carry);
    q[i - 1] = q[i];
  }
  q[ATOMC_LIMBS - 1] = digit;
  return lowest;
}
