/* Common factors, which cost far less than an inverse. */
#ifndef ATOMC_GCD_H
#define ATOMC_GCD_H

#include "carry.h"

/* f = the GCD of the odd f and of g, which both have so many limbs and are below 256^length.
   Returns a mask: whether that is 1. It overwrites g and as many limbs of scratch. */
atomc_limb ATOMC_FN(gcd)(atomc_limb *f, atomc_limb *g, atomc_limb *scratch, size_t limbs,
                         size_t length);

/* -1 / odd, modulo the radix. An odd number is its own inverse modulo 8, and each of Newton's steps
   doubles the bits that are right. */
ATOMC_INLINE atomc_limb atomc_negated_inverse(atomc_limb odd) {
  atomc_limb inverse = (atomc_limb)(0 - odd);
  for (unsigned bits = 3; bits < ATOMC_LIMB_BITS; bits *= 2)
    inverse = atomc_low_product(inverse, (atomc_limb)(atomc_low_product(inverse, odd) + 2));
  return inverse;
}

#endif
