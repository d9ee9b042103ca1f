#include "limb.h"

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

/* Doubling -1 gives -R, since the length of n is secret and allows no shorter start. That is -1 in
   Montgomery form; squaring and doubling it gives the form of R, which is R^2. */
static void atomc_find_r_squared(atomc_limb *x, const atomc_modulus *m) {
  const unsigned bits = (unsigned)ATOMC_LIMBS * ATOMC_LIMB_BITS;
  atomc_minus_one(x, m);
  for (unsigned i = 0; i < bits; i++)
    ATOMC_FN(add)(x, x, x, m);
  for (unsigned bit = 0x8000; bit != 0; bit >>= 1) {
    if (bit <= bits)
      ATOMC_FN(mul)(x, x, x, m);
    if (bit & bits)
      ATOMC_FN(add)(x, x, x, m);
  }
}

void ATOMC_FN(setup)(atomc_context *ctx, const uint8_t *modulus) {
  atomc_modulus *m = &ctx->modulus;
  ATOMC_FN(load)(m->n, modulus, ATOMC_BYTES);
  const atomc_limb valid = atomc_mask(m->n[0]);
  ctx->valid = valid;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    m->n[i] |= (atomc_limb)~valid;
  m->features = ATOMC_FEATURES;
  atomc_find_inverse(m, ctx->r_squared);
  atomc_find_r_squared(ctx->r_squared, m);
}
