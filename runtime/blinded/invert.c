#include "limb.h"

/* 1 / a = v / (a * v). */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb v[ATOMC_LIMBS];
  ATOMC_FN(hidden_unit)(v, a, ctx);
  ATOMC_FN(mul)(r, a, v, &ctx->modulus);
  const atomc_limb unit = ATOMC_BELOW(invert)(r, r, ctx);
  ATOMC_FN(mul)(r, r, v, &ctx->modulus);
  return unit;
}
