#include "limb.h"

void ATOMC_FN(invert_step)(atomc_limb *x, atomc_limb *y, atomc_limb *u, atomc_limb *r,
                           const atomc_modulus *m);

/* Niels Moeller's fixed-length binary GCD. It keeps y odd, x * R^2 = u * a and y * R^2 = r * a
   modulo n. Each step takes a bit from x or y, so x reaches 0 and y the GCD; if that is 1, then
   r = R^2 / a, the inverse in Montgomery form. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
  atomc_limb x[ATOMC_LIMBS];
  atomc_limb y[ATOMC_LIMBS];
  atomc_limb u[ATOMC_LIMBS];
  ATOMC_FN(copy)(x, a);
  ATOMC_FN(copy)(y, m->n);
  ATOMC_FN(copy)(u, ctx->r_squared);
  ATOMC_FN(load)(r, NULL, 0);
  for (unsigned step = 0; step < 16u * ATOMC_BYTES; step++)
    ATOMC_FN(invert_step)(x, y, u, r, m);
  y[0] ^= 1;
  return ATOMC_FN(is_zero)(y);
}
