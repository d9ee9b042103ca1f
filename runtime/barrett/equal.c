#include "barrett.h"

atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb difference[ATOMC_LIMBS];
  ATOMC_FN(sub)(difference, a, b, &ctx->modulus);
  ATOMC_FN(export)(difference, difference, ctx);
  return ATOMC_BELOW(is_zero)(difference);
}
