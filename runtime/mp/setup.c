#include "setup.h"

void ATOMC_FN(widen)(atomc_limb *r, const atomc_limb *n, size_t gap);

/* x = R^3, modulo an n of at least R / 4. Doubling R / 8 gives the Montgomery form of 1, and then
   those of the first powers of 2, where a product would cost more. Squaring and doubling go on to
   the form of R, and one more square to that of R^2. */
static void atomc_find_r_cubed(atomc_limb *x, const atomc_modulus *m) {
  uint8_t squares = 0;
  while (ATOMC_R_BITS >> squares > ATOMC_R_BITS / 64 + 4)
    squares++;
  ATOMC_FN(load)(x, NULL, 0);
  x[ATOMC_LIMBS - 1] = (atomc_limb)1 << (ATOMC_LIMB_BITS - 3);
  for (size_t i = 3 + (ATOMC_R_BITS >> squares); i != 0; i--)
    ATOMC_FN(add)(x, x, x, m);
  while (squares-- != 0) {
    ATOMC_FN(mul)(x, x, x, m);
    if (ATOMC_R_BITS >> squares & 1)
      ATOMC_FN(add)(x, x, x, m);
  }
  ATOMC_FN(mul)(x, x, x, m);
}

/* The length of n is secret, so no power of 2 near R is known to be below it. A long odd multiple
   of n therefore stands in for it, until a last product reduces R^3 to R^2 modulo n itself. */
void ATOMC_FN(setup)(atomc_context *ctx, const uint8_t *modulus) {
  atomc_modulus *m = &ctx->modulus;
  atomc_limb x[ATOMC_LIMBS];
  m->features = ATOMC_FEATURES;
  atomc_load_modulus(m->n, modulus);
  for (size_t gap = ATOMC_R_BITS - 1; gap > 1; gap -= gap / 2) {
    ATOMC_FN(widen)(x, m->n, gap);
    ATOMC_FN(copy)(m->n, x);
  }
  atomc_find_inverse(m, x);
  atomc_find_r_cubed(ctx->r_squared, m);

  ctx->valid = atomc_load_modulus(m->n, modulus);
  atomc_find_inverse(m, x);
  ATOMC_FN(load)(x, NULL, 0);
  x[0] = 1;
  ATOMC_FN(mul)(ctx->r_squared, ctx->r_squared, x, m);
}
