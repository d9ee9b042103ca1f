#include "gf2m.h"

atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb difference[ATOMC_LIMBS];
  ATOMC_FN(add)(difference, a, b, &ctx->modulus);
  return ATOMC_FN(is_zero)(difference);
}
