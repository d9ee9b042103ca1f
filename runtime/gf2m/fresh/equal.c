#include "mixed_radix.h"

atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb difference[ATOMC_LIMBS];
  ATOMC_FN(add)(difference, a, b, &ctx->modulus);
  ATOMC_FN(join)(difference, difference, ATOMC_REMAINDER(difference));
  return ATOMC_BELOW(is_zero)(difference);
}
