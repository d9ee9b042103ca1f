#include "setup.h"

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
  ctx->valid = atomc_load_modulus(m->n, modulus);
  m->features = ATOMC_FEATURES;
  atomc_find_inverse(m, ctx->r_squared);
  atomc_find_r_squared(ctx->r_squared, m);
}
