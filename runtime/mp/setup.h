/* What both forms of set-up need. */
#ifndef ATOMC_SETUP_H
#define ATOMC_SETUP_H

#include "limb.h"

#define ATOMC_R_BITS ((size_t)ATOMC_LIMBS * ATOMC_LIMB_BITS)

/* An even modulus becomes R - 1. Returns a mask: whether it was odd. */
static atomc_limb atomc_load_modulus(atomc_limb *n, const uint8_t *modulus) {
  ATOMC_FN(load)(n, modulus, ATOMC_BYTES);
  const atomc_limb valid = atomc_mask(n[0]);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    n[i] |= (atomc_limb)~valid;
  return valid;
}

/* x = n - 1, which unlike 1 is below every modulus. */
static void atomc_minus_one(atomc_limb *x, const atomc_modulus *m) {
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    x[i] = atomc_opaque(m->n[i]);
  x[0] ^= 1;
}

/* Halving n - 1 again and again adds the multiple q * n that clears its low bits, one bit of q for
   each odd value. Then (q + 1) * n = 1, so -1/n is the complement of q. This multiplies no limbs,
   which on small chips would call a library routine that branches. */
static void atomc_find_inverse(atomc_modulus *m, atomc_limb *x) {
  atomc_minus_one(x, m);
  for (size_t i = 0; i < ATOMC_INVERSE_LIMBS; i++) {
    atomc_limb q = 0;
    for (uint8_t bit = 0; bit < ATOMC_LIMB_BITS; bit++) {
      q = (atomc_limb)(q >> 1 | (atomc_mask(x[0]) & (atomc_limb)1 << ATOMC_TOP_BIT));
      ATOMC_FN(half)(x, x, m);
    }
    m->inverse[i] = (atomc_limb)~q;
  }
}

#endif
