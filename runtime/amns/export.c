#include "limb.h"

void ATOMC_FN(export)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(evaluate)(r, a, &ctx->modulus);
  ATOMC_BELOW(mul)(r, r, ctx->r_squared, &ctx->modulus);
  ATOMC_BELOW(mul)(r, r, ctx->r_squared, &ctx->modulus);
}
