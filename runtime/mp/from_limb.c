#include "limb.h"

void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx) {
  ATOMC_FN(load)(r, NULL, 0);
  r[0] = value;
  ATOMC_FN(mul)(r, r, ctx->r_squared, &ctx->modulus);
}
