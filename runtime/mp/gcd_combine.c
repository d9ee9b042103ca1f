#include "gcd.h"

/* A negative factor gives its sign to the long number: -x is ~x + 1. */
ATOMC_NOT_INLINED atomc_limb ATOMC_FN(gcd_combine)(atomc_limb *r, const atomc_limb *f,
                                                   const atomc_limb *g, size_t size, void *row) {
  atomc_gcd_row *const own = (atomc_gcd_row *)row;
  const atomc_limb a = own->a, flip_f = own->a_sign, b = own->b, flip_g = own->b_sign;
  atomc_limb carry_f = a & flip_f, carry_g = b & flip_g, below = 0;
  for (size_t i = 0; i <= size; i++) {
    atomc_limb sum = atomc_multiply_add(a, (i < size ? f[i] : own->f_sign) ^ flip_f, 0, &carry_f);
    sum = atomc_multiply_add(b, (i < size ? g[i] : own->g_sign) ^ flip_g, sum, &carry_g);
    if (i > 0)
      r[i - 1] = (atomc_limb)(below >> ATOMC_GCD_STEPS | 1u * sum << 2);
    else
      own->dropped = sum & ATOMC_ALL_ONES >> 2;
    below = sum;
  }
  return atomc_mask(atomc_opaque(below) >> ATOMC_GCD_STEPS);
}
