#include "redundant.h"

atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb difference[ATOMC_LIMBS];
  ATOMC_FN(sub)(difference, a, b, &ctx->modulus);
  /* A product with a unit reduces modulo n. */
  ATOMC_BELOW(mul)(difference, difference, ctx->r_squared, &ctx->modulus);
  return ATOMC_BELOW(is_zero)(difference);
}
