#include "limb.h"

atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx) {
  atomc_limb difference[ATOMC_LIMBS];
  atomc_limb value[ATOMC_BELOW_LIMBS];
  ATOMC_FN(sub_lazy)(difference, a, b, &ctx->modulus);
  ATOMC_FN(evaluate)(value, difference, &ctx->modulus);
  return ATOMC_BELOW(is_zero)(value);
}
