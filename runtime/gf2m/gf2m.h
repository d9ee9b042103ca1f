/* GF(2^m). An element is a polynomial over GF(2) of degree below m, and bit i of its number is the
   coefficient of x^i. The compiler writes polynomial.h, which describes the field's polynomial f.
 */
#ifndef ATOMC_GF2M_H
#define ATOMC_GF2M_H

#include "carry.h"
#include "polynomial.h"

/* The bits of limb i that an element may have. */
ATOMC_INLINE atomc_limb atomc_bits_in_field(size_t i) {
  if (i == ATOMC_DEGREE / ATOMC_LIMB_BITS)
    return (atomc_limb)(((atomc_limb)1 << ATOMC_DEGREE % ATOMC_LIMB_BITS) - 1u);
  return i * ATOMC_LIMB_BITS < ATOMC_DEGREE ? ATOMC_ALL_ONES : 0;
}

#endif
