#include "barrett.h"

void ATOMC_FN(negate)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(sub_limbs)(r, ATOMC_SCALED(&ctx->modulus), a, ATOMC_ALL_ONES);
  ATOMC_FN(trim)(r, 0, &ctx->modulus);
}
