#include "barrett.h"

void ATOMC_FN(export)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_BELOW(mul)(r, a, ctx->r_squared, &ctx->modulus);
}
